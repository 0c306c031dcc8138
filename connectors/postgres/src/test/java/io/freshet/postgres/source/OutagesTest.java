package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.core.catalog.Table;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.CapturePath;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.postgres.target.PostgresTarget;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.PostgresServer.Stop;
import io.freshet.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Servers that restart, go back in time, fail over, or lose the slot. */
class OutagesTest {
  private static final String PIPELINE = "one";

  private final PostgresServer server =
      PostgresServer.start(Map.of("shared_buffers", "8MB", "max_connections", "30"));
  private final TestDatabase database = server.createDatabase();
  private final Source source = open(database.url());
  private final Recorder recorder = new Recorder();
  private List<Table> tables;
  private Position start;

  @BeforeEach
  void begin() {
    database.execute("CREATE TABLE t (n int PRIMARY KEY)");
    tables = List.of((Table) source.catalog().relation(null, "t").orElseThrow());
    source.publish(tables, false);
    try (Cut cut = source.begin(PIPELINE)) {
      start = cut.position();
    }
  }

  @AfterEach
  void stop() {
    source.close();
    server.close();
  }

  @Test
  void aRestartOfEitherKindLosesNothing() {
    Position reached = start;
    long number = 0;
    for (Stop how : Stop.values()) {
      number++;
      Recorder before = new Recorder();
      source.stream(reached, tables, before);
      reached = last(before.through(source.mark()));
      database.execute("INSERT INTO t VALUES (" + number + ")");
      server.stop(how);
      assertThat(before.awaitFault()).isInstanceOf(RetriableException.class);
      assertThatThrownBy(source::mark).isInstanceOf(RetriableException.class);

      server.startAgain();
      assertThat(source.canResume(PIPELINE, reached)).isTrue();
      Recorder after = new Recorder();
      ChangeStream stream = source.stream(reached, tables, after);
      assertThat(after.changesThrough(source.mark()))
          .containsExactly(Change.insert(Row.of(number)));
      stream.close();
    }
  }

  @Test
  void aBackupIsAGapEvenWithItsSlotAndALongerLog() {
    try (PostgresServer restored = server.copy()) {
      database.execute("INSERT INTO t VALUES (1)");
      Position reached = readAll(database.url(), start);
      TestDatabase forked = database.on(restored);
      forked.execute("INSERT INTO t VALUES (2)");
      forked.execute("INSERT INTO t SELECT generate_series(3, 9000)");
      assertThat(Long.valueOf(forked.value("SELECT pg_current_wal_lsn() - '0/0'")))
          .isGreaterThan(reached.order());

      try (Source later = open(forked.url())) {
        assertThat(later.canResume(PIPELINE, reached)).isFalse();
        later.stream(reached, tables, recorder);
        assertThat(recorder.awaitFault()).hasMessageContaining("gap");
        assertThat(later.canResume(PIPELINE, start)).isTrue();
      }
    }
  }

  @Test
  void aPromotedStandbyGoesOnFromWhatItHasAndFromNothingLater() {
    try (PostgresServer standby = server.standby()) {
      TestDatabase replica = database.on(standby);
      String both =
          database.url().replace(server.address(), standby.address() + "," + server.address());
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  !replica
                      .rows("SELECT FROM pg_stat_wal_receiver WHERE status = 'streaming'")
                      .isEmpty());
      try (Source primary = open(both);
          Source early = open(replica.url())) {
        assertThat(primary.retention().warnings())
            .anyMatch(text -> text.contains("synchronized_standby_slots = 'standby'"));
        assertThatThrownBy(() -> early.canResume(PIPELINE, start))
            .isInstanceOf(RetriableException.class);
        awaitCopyOfSlot(primary, replica);
      }
      try (Target readOnly = new PostgresTarget(new DatabaseUrl(replica.url()), "outages")) {
        assertThatThrownBy(() -> readOnly.check(List.of()))
            .hasMessageContaining("standby, and so read-only");
      }
      database.execute("INSERT INTO t VALUES (1)");
      Position shared = readAll(both, start);
      database.execute("INSERT INTO t VALUES (2)");
      await().atMost(Duration.ofMinutes(1)).until(() -> replica.rows("TABLE t").size() == 2);

      replica.execute("SELECT pg_promote()");
      database.execute("INSERT INTO t VALUES (3)");
      Position lost = readAll(database.url(), shared);
      server.stop(Stop.IMMEDIATE);
      replica.execute("INSERT INTO t VALUES (4)");
      replica.execute("CREATE TABLE filler AS SELECT generate_series(1, 9000)");

      try (Source promoted = open(both)) {
        assertThat(promoted.canResume(PIPELINE, lost)).isFalse();
        assertThat(promoted.canResume(PIPELINE, shared)).isTrue();
        assertThat(promoted.catalog().relation(null, "t")).contains(tables.get(0));
        promoted.stream(shared, tables, recorder);
        assertThat(recorder.changesThrough(promoted.mark()))
            .containsExactly(Change.insert(Row.of(2L)), Change.insert(Row.of(4L)));
      }
    }
  }

  @Test
  void theSlotFollowsWritesElsewhereAndWarnsBeforeItIsLost() {
    TestDatabase elsewhere = server.createDatabase();
    String write = "SELECT pg_logical_emit_message(true, 'filler', ''); SELECT pg_switch_wal()";
    assertThat(source.retention().limitBytes()).isNull();
    assertThat(source.retention().warnings()).singleElement().asString().contains("is not set");
    limit(1024);
    elsewhere.execute(write);
    elsewhere.execute(write);
    assertThat(source.retention().heldBytes()).isGreaterThan(16L << 20);
    assertThat(source.retention().warnings()).isEmpty();

    ChangeStream stream = source.stream(start, tables, recorder);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              advance(source, stream);
              return source.retention().heldBytes() < 1 << 20;
            });
    stream.close();

    elsewhere.execute(write);
    elsewhere.execute(write);
    limit(32);
    assertThat(source.retention().warnings())
        .singleElement()
        .asString()
        .contains("is lost at 32 MB");
    assertThat(source.canResume(PIPELINE, start)).isTrue();

    for (int i = 0; i < 3; i++) {
      elsewhere.execute(write);
    }
    elsewhere.execute("CHECKPOINT");
    assertThat(source.retention().warnings()).singleElement().asString().contains("invalidated");
    assertThat(source.canResume(PIPELINE, start)).isFalse();
    source.begin(PIPELINE).close();
  }

  /** The standby keeps its copy only once the slot has come as far as the standby itself. */
  private void awaitCopyOfSlot(Source primary, TestDatabase replica) {
    try (ChangeStream stream = primary.stream(start, tables, recorder)) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> {
                advance(primary, stream);

                return !replica
                    .rows("SELECT FROM pg_replication_slots WHERE NOT temporary")
                    .isEmpty();
              });
    }
  }

  /** What a pipeline does while its tables are quiet, and the server every 15 seconds. */
  private void advance(Source reading, ChangeStream stream) {
    database.execute("SELECT pg_log_standby_snapshot()");
    start = last(recorder.through(reading.mark()));
    stream.confirm(start);
  }

  private void limit(long megabytes) {
    database.execute("ALTER SYSTEM SET max_slot_wal_keep_size = " + megabytes);
    database.execute("SELECT pg_reload_conf()");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> Objects.equals(source.retention().limitBytes(), megabytes << 20));
  }

  private Position readAll(String url, Position after) {
    try (Source reader = open(url)) {
      Recorder own = new Recorder();
      reader.stream(after, tables, own);
      return last(own.through(reader.mark()));
    }
  }

  private static Position last(List<Recorder.Transaction> heard) {
    return heard.get(heard.size() - 1).position();
  }

  private static Source open(String url) {
    return new PostgresSource(new DatabaseUrl(url), "outages", CapturePath.DEBEZIUM);
  }
}
