package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.core.catalog.Table;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamTest extends SourceFixture {
  @BeforeEach
  void createTable() {
    database.execute("CREATE TABLE t (n bigint PRIMARY KEY)");
  }

  @Test
  void aMarkArrivesWhileNothingIsPublishedAndAfterOthersMessages() {
    capture();
    database.execute("SELECT pg_logical_emit_message(false, 'other', 'hello')");
    assertThat(recorder.through(source.mark()))
        .singleElement()
        .extracting(Recorder.Transaction::heard)
        .isEqualTo(List.of());
  }

  @Test
  void aTransactionHasTheServersIdAndTime() {
    capture("t");
    String now = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint";
    database.execute("BEGIN; INSERT INTO t VALUES (pg_current_xact_id()::text::bigint)");
    String before = database.value(now);
    database.execute("COMMIT");
    String after = database.value(now);
    Recorder.Transaction heard = recorder.through(source.mark()).get(0);
    assertThat(heard.heard().get(0).change()).isEqualTo(Change.insert(Row.of(heard.id())));
    assertThat(ChronoUnit.MICROS.between(Instant.EPOCH, heard.time()))
        .isBetween(Long.valueOf(before), Long.valueOf(after));
  }

  @Test
  void aStreamFromAnyCommitBringsJustTheLaterOnes() throws SQLException {
    Position start = begin("t");
    try (Connection early = database.connect()) {
      Session.execute(early, "BEGIN; INSERT INTO t VALUES (1)");
      database.execute("INSERT INTO t VALUES (2)");
      database.execute("BEGIN; INSERT INTO t VALUES (3); ROLLBACK");
      database.execute("INSERT INTO t SELECT generate_series(10, 20000)");
      Session.execute(early, "SAVEPOINT s; INSERT INTO t VALUES (4); COMMIT");
    }
    Position mark = source.mark();
    List<Recorder.Transaction> all = read(start, mark);
    assertThat(all).extracting(each -> each.heard().size()).containsExactly(1, 19991, 2, 0);
    for (int i = 1; i < all.size(); i++) {
      assertThat(read(all.get(i - 1).position(), mark)).isEqualTo(all.subList(i, all.size()));
    }
  }

  @Test
  void theServerHearsOfNoPositionButThoseConfirmed() {
    Position start = begin("t");
    try (ChangeStream stream = source.stream(start, tables("t"), recorder)) {
      Position first = recorder.through(source.mark()).get(0).position();
      recorder.through(source.mark());
      assertThat(confirmed()).isEqualTo(start.order());
      stream.confirm(first);
      await().until(() -> confirmed() == first.order());
      // The driver would confirm the position of a keepalive once all that it read is confirmed.
      Position last = recorder.through(source.mark()).get(0).position();
      stream.confirm(last);
      database.execute("CREATE TABLE unpublished AS SELECT 1");
      String written = database.value("SELECT pg_current_wal_lsn()");
      await()
          .until(
              () ->
                  !database
                      .rows(
                          "SELECT FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid"
                              + " WHERE slot_name = '%s' AND write_lsn >= '%s' AND flush_lsn - '0/0' >= %d"
                                  .formatted(name, written, last.order()))
                      .isEmpty());
      assertThat(confirmed()).isEqualTo(last.order());
    }
  }

  @Test
  void aSlotThatIsPastThePositionOrGoneIsNotRead() {
    Position start = begin("t");
    source.mark();
    database.execute("SELECT pg_replication_slot_advance('" + name + "', pg_current_wal_lsn())");
    source.stream(start, tables("t"), recorder);
    assertThat(recorder.awaitFault()).hasMessageContaining("gap");

    database.execute("SELECT pg_drop_replication_slot('" + name + "')");
    Recorder again = new Recorder();
    source.stream(start, tables("t"), again);
    assertThat(again.awaitFault()).hasMessageContaining("gap");
    assertThat(slots()).isEmpty();
  }

  @Test
  void lostConnectionsAreReportedAndANewStreamGoesOn() {
    capture("t");
    Position reached = recorder.through(source.mark()).get(0).position();
    database.execute(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
            + " WHERE datname = current_database() AND backend_type = 'walsender'");
    database.execute("INSERT INTO t VALUES (1)");
    assertThat(recorder.awaitFault()).isInstanceOf(RetriableException.class);
    assertThat(read(reached, source.mark()))
        .extracting(each -> each.heard().size())
        .containsExactly(1, 0);
  }

  @Test
  void aListenersOwnFaultEndsTheStream() {
    RuntimeException fault = new IllegalStateException("full");
    Recorder failing =
        new Recorder() {
          @Override
          public void begin(long transaction) {
            throw fault;
          }
        };
    source.stream(begin(), List.of(), failing);
    source.mark();
    assertThat(failing.awaitFault()).isSameAs(fault);
  }

  @Test
  void closingInterruptsABlockedListenerAndLeavesNoThread() throws InterruptedException {
    CountDownLatch blocked = new CountDownLatch(1);
    AtomicReference<Thread> interrupted = new AtomicReference<>();
    Recorder stuck =
        new Recorder() {
          @Override
          public void begin(long transaction) {
            try {
              blocked.countDown();
              new CountDownLatch(1).await();
            } catch (InterruptedException e) {
              interrupted.set(Thread.currentThread());
              Thread.currentThread().interrupt();
            }
          }
        };
    ChangeStream stream = source.stream(begin(), List.of(), stuck);
    source.mark();
    assertThat(blocked.await(1, TimeUnit.MINUTES)).isTrue();
    stream.close();
    await().until(() -> interrupted.get() != null && !interrupted.get().isAlive());
    await()
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().startsWith(name + "-")));
  }

  @Test
  void aCutUnderTrafficShowsExactlyTheTransactionsThatItIncludes() throws Exception {
    capture("t");
    AtomicBoolean writing = new AtomicBoolean(true);
    ExecutorService writers = Executors.newFixedThreadPool(3);
    List<Future<?>> work = new ArrayList<>();
    Map<Cut, List<Row>> cuts = new HashMap<>();
    try {
      for (int i = 0; i < 3; i++) {
        work.add(writers.submit(() -> insertOwnIds(writing)));
      }
      for (int i = 0; i < 4; i++) {
        try (Cut cut = source.cut()) {
          cuts.put(cut, rows(cut, table("t")));
        }
      }
    } finally {
      writing.set(false);
      writers.shutdown();
    }
    for (Future<?> writer : work) {
      writer.get();
    }
    List<Recorder.Transaction> heard = recorder.through(source.mark());
    cuts.forEach(
        (cut, rows) -> {
          assertThat(heard)
              .allMatch(
                  each -> cut.includes(each.id()) == cut.position().isAtOrAfter(each.position()));
          assertThat(
                  heard.stream()
                      .filter(each -> cut.includes(each.id()))
                      .map(each -> Row.of(each.id())))
              .containsExactlyInAnyOrderElementsOf(rows);
        });
    await().untilAsserted(() -> assertThat(slots()).containsExactly(List.of(name)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TRUNCATE t",
        "ALTER TABLE t ADD x float8 DEFAULT random()",
        "ALTER TABLE t RENAME n TO m",
        "DROP TABLE t",
        "DROP TABLE t; CREATE TABLE t (n bigint)"
      })
  void aTableThatChangedUnderItsSnapshotIsNotRead(String migration) {
    database.execute("INSERT INTO t VALUES (1)");
    Table table = table("t");
    try (Cut cut = source.cut()) {
      database.execute(migration);
      assertThatThrownBy(() -> rows(cut, table)).isInstanceOf(RetriableException.class);
    }
  }

  @Test
  void aCutHoldsNoLockBetweenReadsAndFailsOnceClosed() {
    database.execute("INSERT INTO t SELECT generate_series(1, 50000); ANALYZE t");
    Table table = table("t");
    try (Cut cut = source.cut()) {
      assertThat(cut.estimateRows(table)).isEqualTo(50000);
      assertThat(rows(cut, table)).hasSize(50000);
      database.execute("BEGIN; LOCK t NOWAIT; COMMIT");
      assertThatThrownBy(() -> cut.read(table, row -> cut.close()))
          .isInstanceOf(FreshetException.class);
    }
  }

  @Test
  void closingEndsTheWaitForAnOpenTransactionAndLeavesNoSlot() throws SQLException {
    source.publish(List.of(), false);
    try (Connection writer = database.connect()) {
      Session.execute(writer, "BEGIN; INSERT INTO t VALUES (1)");
      CompletableFuture<Cut> cut = CompletableFuture.supplyAsync(() -> source.begin(PIPELINE));
      await().until(() -> !slots().isEmpty());
      source.close();
      assertThatThrownBy(cut::join).hasCauseInstanceOf(RetriableException.class);
      await().until(() -> slots().isEmpty());
    }
  }

  @Test
  void anInterruptEndsJustThatCutAndLeavesNoSlot() throws Exception {
    capture("t");
    CompletableFuture<Boolean> stillInterrupted = new CompletableFuture<>();
    Thread cutting =
        new Thread(
            () -> {
              try {
                source.cut().close();
              } catch (CancellationException e) {
                stillInterrupted.complete(Thread.currentThread().isInterrupted());
              }
            });
    try (Connection writer = database.connect()) {
      Session.execute(writer, "BEGIN; INSERT INTO t VALUES (1)");
      cutting.start();
      await().until(() -> slots().size() == 2);
      cutting.interrupt();
      assertThat(stillInterrupted.get(1, TimeUnit.MINUTES)).isTrue();
      await().untilAsserted(() -> assertThat(slots()).containsExactly(List.of(name)));
      Session.execute(writer, "COMMIT");
    }
    try (Cut cut = source.cut()) {
      assertThat(rows(cut, table("t"))).containsExactly(Row.of(1L));
    }
    assertThat(recorder.changesThrough(source.mark())).containsExactly(Change.insert(Row.of(1L)));
  }

  @Test
  void aCheckNeverMindsOurOwnStreamsAsTheyComeAndGo() {
    Position start = begin("t");
    AtomicBoolean going = new AtomicBoolean(true);
    CompletableFuture<Void> checks =
        CompletableFuture.runAsync(
            () -> {
              while (going.get()) {
                source.check(List.of(), false);
              }
            });
    try {
      for (int i = 0; i < 5; i++) {
        assertThat(read(start, source.mark())).hasSize(i + 1);
        source.publish(tables("t"), false);
      }
    } finally {
      going.set(false);
    }
    checks.join();
    assertThat(source.canResume(PIPELINE, start)).isTrue();
  }

  private boolean insertOwnIds(AtomicBoolean writing) throws SQLException {
    try (Connection connection = database.connect()) {
      while (writing.get()) {
        Session.execute(
            connection,
            "INSERT INTO t VALUES (pg_current_xact_id()::text::bigint); SELECT pg_sleep(0.003)");
      }
    }
    return true;
  }

  private List<Recorder.Transaction> read(Position after, Position mark) {
    Recorder own = new Recorder();
    ChangeStream stream = source.stream(after, tables("t"), own);
    List<Recorder.Transaction> heard = own.through(mark);
    stream.close();
    return heard;
  }

  private long confirmed() {
    return Long.parseLong(
        database.value(
            "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE slot_name = '"
                + name
                + "'"));
  }
}
