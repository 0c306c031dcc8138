package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Column;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.RefreshRecord;
import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewRefusedException;
import io.freshet.core.target.ViewState;
import io.freshet.core.target.ViewTable;
import io.freshet.core.target.Written;
import io.freshet.core.value.Type;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A target in a database of its own, which has been reset. */
abstract class TargetFixture {
  static final Column ID = new Column("id", Type.INTEGER, false);
  static final Column NAME = new Column("name", Type.TEXT, true);
  static final Column AMOUNT = new Column("amount", Type.NUMERIC, true);

  final TestDatabase database = createDatabase();
  final Target target = open("shop");
  Checkpoint checkpoint = new Checkpoint("one", 0, 0, 0, 0);
  private long generations;

  @BeforeEach
  void reset() {
    target.reset(checkpoint);
  }

  @AfterEach
  void close() {
    target.close();
    database.close();
  }

  TestDatabase createDatabase() {
    return PostgresServer.shared().createDatabase();
  }

  final Target open(String pipeline) {
    return new PostgresTarget(new DatabaseUrl(database.url()), pipeline);
  }

  /** A new generation of the view {@code v}. */
  Generation view(List<Integer> key, Column... columns) {
    return generation(
        new ViewTable(new ViewName(null, "v"), List.of(columns), key, List.of(), false, 0));
  }

  /** A new generation of a view of {@link #ID}, its key, and {@link #NAME}. */
  Generation named(@Nullable String schema, String name, ViewTable.Index... indexes) {
    return generation(
        new ViewTable(
            new ViewName(schema, name), List.of(ID, NAME), List.of(0), List.of(indexes), false, 0));
  }

  /** A new generation of the same view, with other clauses. */
  Generation with(Generation generation, boolean prebuilt, long keepDeltasMillis) {
    ViewTable view = generation.table();
    return generation(
        new ViewTable(
            view.name(), view.columns(), view.key(), view.indexes(), prebuilt, keepDeltasMillis));
  }

  static ViewRecord live(Generation generation) {
    return new ViewRecord(
        generation.table().name(), ViewState.LIVE, generation.id(), 1, null, null, null);
  }

  static RefreshRecord refresh(String view, long inserted, @Nullable String error) {
    return new RefreshRecord(
        new ViewName(null, view),
        Group.DEFAULT,
        "asked",
        Instant.EPOCH,
        Instant.ofEpochSecond(9),
        new Written(inserted, 1),
        Duration.ofMillis(2),
        Duration.ofMillis(3),
        Duration.ofMillis(4),
        error);
  }

  Generation generation(ViewTable table) {
    return new Generation(++generations, table, "first fill");
  }

  Checkpoint next() {
    return new Checkpoint(
        checkpoint.pipelineId(),
        0,
        checkpoint.offset() + 3,
        checkpoint.epoch() + 1,
        checkpoint.position() + 7);
  }

  void commit(Consumer<TargetTransaction> work) {
    try (TargetTransaction transaction = target.begin(checkpoint, next())) {
      work.accept(transaction);
      transaction.commit();
    }
    checkpoint = next();
  }

  Written write(Function<TargetTransaction, Written> work) {
    List<Written> written = new ArrayList<>();
    commit(transaction -> written.add(work.apply(transaction)));
    return written.get(0);
  }

  static Written fill(
      TargetTransaction transaction, Generation generation, boolean truncate, WeightedRow... rows) {
    transaction.track(generation);
    transaction.stage(generation, List.of(rows));
    return transaction.publish(generation, Instant.EPOCH, truncate);
  }

  Written publish(Generation generation, WeightedRow... rows) {
    return write(transaction -> fill(transaction, generation, false, rows));
  }

  Written apply(Generation generation, WeightedRow... rows) {
    return write(transaction -> transaction.apply(generation, List.of(rows), Instant.EPOCH));
  }

  Written applyStaged(Generation generation, WeightedRow... rows) {
    commit(transaction -> transaction.stage(generation, List.of(rows)));
    return write(transaction -> transaction.applyStaged(generation, Instant.EPOCH));
  }

  static WeightedRow row(long weight, @Nullable Object... values) {
    return new WeightedRow(Row.of(values), weight);
  }

  /** Each row of a query, with its values between bars. */
  List<String> lines(String query) {
    return database.rows(query).stream()
        .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining("|")))
        .toList();
  }

  List<String> indexes() {
    return lines("SELECT indexname FROM pg_indexes WHERE tablename = 'v' ORDER BY 1");
  }

  List<String> columns() {
    return columns("v");
  }

  List<String> columns(String table) {
    return lines(
        """
        SELECT attname || ' ' || format_type(atttypid, atttypmod) FROM pg_attribute
        WHERE attrelid = '%s'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
        """
            .formatted(table));
  }

  static void assertRefused(Generation generation, String words, Runnable work) {
    assertThatThrownBy(work::run)
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(
            ViewRefusedException.class,
            refusal -> assertThat(refusal.generation()).isEqualTo(generation.id()));
  }

  static void assertFails(ErrorCode code, String words, Runnable work) {
    assertThatThrownBy(work::run)
        .isInstanceOfSatisfying(
            FreshetException.class,
            failure -> {
              assertThat(failure.code()).isEqualTo(code);
              assertThat(failure.getMessage() + "\n" + failure.fix()).contains(words);
            });
  }
}
