package io.freshet.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Table;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.row.Row;
import io.freshet.core.source.CapturePath;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Snapshot;
import io.freshet.core.source.Source;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/** A source on a new, empty database, and what its tests commonly do. */
public abstract class SourceFixture {
  /** The id of the tests' pipeline. */
  protected static final String PIPELINE = "pipeline";

  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private @Nullable Source source;

  /** That of this test's database, as Freshet takes it. */
  protected abstract String url();

  /** Runs one or more statements there. */
  protected abstract void execute(String sql);

  /** A further session there. */
  protected abstract Connection connect();

  @AfterEach
  protected final void closeResources() throws Exception {
    while (!resources.isEmpty()) {
      resources.pop().close();
    }
  }

  /** Has something closed after the test, before all that was given earlier. */
  protected final <T extends AutoCloseable> T closing(T resource) {
    resources.push(resource);
    return resource;
  }

  protected final Source source() {
    if (source == null) {
      source = open(url());
    }
    return source;
  }

  /** A source of its own, as another process would have. */
  protected final Source open(String url) {
    DatabaseUrl parsed = new DatabaseUrl(url);
    return closing(Connector.serving(parsed).openSource(parsed, "contract", capturePath()));
  }

  protected final Table table(String name) {
    return (Table) source().catalog().relation(null, name).orElseThrow();
  }

  /** Publishes tables, and begins the log. */
  protected final Cut begin(String... names) {
    List<Table> tables = Arrays.stream(names).map(this::table).toList();
    source().check(tables, true);
    assertThat(source().publish(tables, true)).isEmpty();
    return closing(source().begin(PIPELINE));
  }

  protected final Transcript stream(Position after, Table... tables) {
    Transcript transcript = new Transcript();
    closing(source().stream(after, List.of(tables), transcript));
    return transcript;
  }

  /** The stream of tables as they are now, from now on. */
  protected final Transcript follow(String... names) {
    Position start = begin(names).position();
    return stream(start, Arrays.stream(names).map(this::table).toArray(Table[]::new));
  }

  /** What a stream has brought of all that has committed. */
  protected final List<Transcript.Entry> heard(Transcript transcript) {
    return transcript.entriesThrough(source().mark());
  }

  /** A query's rows, as the source gives them now. */
  protected final List<Row> rows(String query) {
    try (Snapshot snapshot = source().snapshot()) {
      return rows(snapshot, query);
    }
  }

  protected final List<Row> rows(Snapshot snapshot, String query) {
    List<Row> rows = new ArrayList<>();
    snapshot.query(query, source().catalog().describe(query), Duration.ofMinutes(2), rows::add);
    return rows;
  }

  /**
   * Requires that a table's load and its changes under a script add up to what the source then has.
   */
  protected final void assertFollows(String name, String script) {
    Cut cut = begin(name);
    Table table = table(name);
    TableCopy copy = new TableCopy(table, cut);
    cut.close();
    Transcript transcript = new Transcript();
    try (ChangeStream stream = source().stream(cut.position(), List.of(table), transcript)) {
      execute(script);
      copy.apply(heard(transcript));
    }
    try (Cut now = source().cut()) {
      assertThat(copy.rows())
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(new TableCopy(table, now).rows());
    }
  }

  /**
   * Requires that each cut taken under concurrent writers, with what it says it lacks, gives the
   * table.
   */
  protected final void assertCutsMatchTheLog(int cuts) {
    execute("CREATE TABLE counts (id int PRIMARY KEY)");
    Transcript transcript = follow("counts");
    Table table = table("counts");
    AtomicInteger written = new AtomicInteger();
    AtomicBoolean done = new AtomicBoolean();
    List<CompletableFuture<Void>> writers =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    CompletableFuture.runAsync(
                        () -> write(written, done), task -> new Thread(task).start()))
            .toList();
    Map<Cut, TableCopy> copies = new LinkedHashMap<>();
    try {
      while (copies.size() < cuts || written.get() < 30) {
        try (Cut cut = source().cut()) {
          copies.put(cut, new TableCopy(table, cut));
        }
      }
    } finally {
      done.set(true);
      writers.forEach(CompletableFuture::join);
    }
    List<Transcript.Transaction> transactions = transcript.through(source().mark());
    copies.forEach(
        (cut, copy) -> {
          for (Transcript.Transaction transaction : transactions) {
            if (!transaction.entries().isEmpty() && !cut.includes(transaction.id())) {
              assertThat(transaction.position().order()).isGreaterThan(cut.position().order());
              copy.apply(transaction.entries());
            }
          }
          assertThat(copy.rows().size()).isEqualTo(written.get());
        });
  }

  private void write(AtomicInteger written, AtomicBoolean done) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      while (!done.get()) {
        statement.execute("INSERT INTO counts VALUES (" + written.incrementAndGet() + ")");
      }
    } catch (SQLException e) {
      done.set(true);
      throw new IllegalStateException(e);
    }
  }

  protected CapturePath capturePath() {
    return CapturePath.DEBEZIUM;
  }
}
