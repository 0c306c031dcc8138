package io.freshet.contract.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Column;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewRefusedException;
import io.freshet.core.target.ViewState;
import io.freshet.core.target.ViewTable;
import io.freshet.core.target.Written;
import io.freshet.core.value.Type;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/** A target in an empty database, and the words in which its tests speak. */
public abstract class TargetRig {
  protected static final Column ID = new Column("id", Type.INTEGER, false);
  protected static final Column NAME = new Column("name", Type.TEXT, true);
  protected static final Column AMOUNT = new Column("amount", Type.NUMERIC, true);

  /** A commit time whose deltas never expire. */
  protected static final Instant NOW = Instant.parse("2200-01-01T00:00:00Z");

  private final List<Target> opened = new ArrayList<>();
  private @Nullable Target target;
  private @Nullable Checkpoint checkpoint;
  private long generations;

  /** The URL of a database that is this test's own, and at first empty. */
  protected abstract String url();

  /** A new connection of a user's to that database. */
  protected abstract Connection connect() throws SQLException;

  /** Removes the database, once all targets are closed. */
  protected void discard() {}

  /** How SQL names one of Freshet's own tables. */
  protected String own(String table) {
    return "_freshet." + table;
  }

  @AfterEach
  final void closeTargets() {
    opened.forEach(Target::close);
    discard();
  }

  protected final Target open(String url, String pipeline) {
    DatabaseUrl parsed = new DatabaseUrl(url);
    Target another = Connector.serving(parsed).openTarget(parsed, pipeline);
    opened.add(another);
    return another;
  }

  protected final Target target() {
    if (target == null) {
      target = open(url(), "shop");
    }
    return target;
  }

  /** That of group 0, which is started when it is first asked for. */
  protected final Checkpoint checkpoint() {
    if (checkpoint == null) {
      checkpoint = Checkpoint.startingAt("one", 0, 0);
      target().reset(checkpoint);
    }
    return checkpoint;
  }

  protected static Checkpoint after(Checkpoint last) {
    return last.movedTo(last.offset() + 3, last.epoch() + 1, last.epoch() * 7);
  }

  protected final TargetTransaction begin() {
    return target().begin(checkpoint(), after(checkpoint()));
  }

  protected final <T> T write(Function<TargetTransaction, T> work) {
    try (TargetTransaction transaction = begin()) {
      T result = work.apply(transaction);
      transaction.commit();
      checkpoint = after(checkpoint());
      return result;
    }
  }

  protected final void commit(Consumer<TargetTransaction> work) {
    write(
        transaction -> {
          work.accept(transaction);
          return true;
        });
  }

  protected final Generation generation(ViewTable table) {
    return new Generation(++generations, table, "first fill");
  }

  protected final Generation view(String name, List<Integer> key, Column... columns) {
    return generation(
        new ViewTable(new ViewName(null, name), List.of(columns), key, List.of(), false, 0));
  }

  /** A new generation of a view of {@link #ID}, its key, and {@link #NAME}. */
  protected final Generation named(String name) {
    return view(name, List.of(0), ID, NAME);
  }

  /** A new generation of the same view, with other clauses. */
  protected final Generation with(
      Generation generation, boolean prebuilt, long keepDeltasMillis, ViewTable.Index... indexes) {
    ViewTable view = generation.table();
    return generation(
        new ViewTable(
            view.name(), view.columns(), view.key(), List.of(indexes), prebuilt, keepDeltasMillis));
  }

  protected static Written fill(
      TargetTransaction transaction, Generation generation, WeightedRow... rows) {
    transaction.track(generation);
    transaction.stage(generation, List.of(rows));
    return transaction.publish(generation, NOW, false);
  }

  protected final Written publish(Generation generation, WeightedRow... rows) {
    return write(transaction -> fill(transaction, generation, rows));
  }

  protected final Written apply(Generation generation, WeightedRow... rows) {
    return write(transaction -> transaction.apply(generation, List.of(rows), NOW));
  }

  protected static WeightedRow row(long weight, @Nullable Object... values) {
    return new WeightedRow(Row.of(values), weight);
  }

  protected static ViewRecord live(Generation generation) {
    return new ViewRecord(
        generation.table().name(),
        ViewState.LIVE,
        generation.id(),
        1,
        NOW,
        NOW.plusNanos(1000),
        null);
  }

  /** The sum of a generation's table and its staged rows. */
  protected final List<WeightedRow> read(Generation generation) {
    try (TargetSnapshot snapshot = target().snapshot(0)) {
      return read(snapshot, generation);
    }
  }

  protected static List<WeightedRow> read(TargetSnapshot snapshot, Generation generation) {
    RowSum sum = new RowSum();
    snapshot.read(generation, row -> sum.add(row.row(), row.weight()));
    return sum.toList();
  }

  /** Runs statements as a user. */
  protected final void execute(String... statements) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String text : statements) {
        statement.execute(text);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Each row of a user's query, with its values between bars. */
  protected final List<String> lines(String query) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> lines = new ArrayList<>();
      while (result.next()) {
        StringJoiner line = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          line.add(result.getString(i));
        }
        lines.add(line.toString());
      }
      return lines;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  protected final void assertAbsent(String table) {
    assertThatThrownBy(() -> lines("SELECT 1 FROM " + table)).hasMessageContaining(table);
  }

  protected static void assertRefused(Generation generation, String words, Runnable work) {
    assertThatThrownBy(work::run)
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(
            ViewRefusedException.class,
            refusal -> assertThat(refusal.generation()).isEqualTo(generation.id()));
  }

  protected static void assertFails(ErrorCode code, String words, Runnable work) {
    assertThatThrownBy(work::run)
        .isInstanceOfSatisfying(
            FreshetException.class,
            failure -> {
              assertThat(failure.getMessage() + "\n" + failure.fix()).contains(words);
              assertThat(failure.code()).isEqualTo(code);
            });
  }

  protected static void assertRetriable(Runnable work) {
    assertThatThrownBy(work::run).isInstanceOf(RetriableException.class);
  }
}
