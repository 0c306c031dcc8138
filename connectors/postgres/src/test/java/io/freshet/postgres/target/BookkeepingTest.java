package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.freshet.core.catalog.Column;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.Method;
import io.freshet.core.refresh.RefreshRecord;
import io.freshet.core.refresh.Timing;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Type;
import io.freshet.testing.PostgresServer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BookkeepingTest extends TargetFixture {
  @Test
  void remembersGenerationsStagingAndViewsAcrossConnections() {
    Generation generation = view(List.of(0), ID, new Column("a", Type.arrayOf(Type.TEXT), true));
    Instant time = Instant.parse("2024-03-01T10:00:00.123456Z");
    List<ViewRecord> views =
        List.of(
            new ViewRecord(new ViewName(null, "v"), ViewState.LOADING, 0, 0, null, null, null),
            new ViewRecord(new ViewName("s", "w"), ViewState.FAILED, 4, 9, time, time, "it's"));
    commit(
        transaction -> {
          transaction.track(generation);
          transaction.stage(generation, List.of(row(1, 1L, null)));
          transaction.record(views);
        });

    try (Target again = open("shop");
        Target other = open("other")) {
      assertThat(again.state(0))
          .contains(
              new TargetState(
                  checkpoint, List.of(generation), Set.of(generation.id()), Set.of(), views));
      assertThat(other.state(0)).isEmpty();
    }
    assertThat(lines("SELECT name, state, epoch, error FROM _freshet.views ORDER BY 1"))
        .containsExactly("v|loading|0|null", "w|failed|9|it's");

    commit(transaction -> transaction.forget(generation));
    assertThat(target.state(0))
        .contains(new TargetState(checkpoint, List.of(), Set.of(), Set.of(), views));
  }

  @Test
  void resetForgetsGenerationsButKeepsTheTables() {
    Generation generation = view(List.of(0), ID);
    ViewName name = generation.table().name();
    publish(generation, row(1, 1L));
    commit(
        transaction -> {
          transaction.stage(generation, List.of(row(1, 2L)));
          transaction.record(List.of(new ViewRecord(name, ViewState.LIVE, 1, 5, null, null, null)));
        });
    checkpoint = new Checkpoint("two", 0, 0, 0, 0);
    target.reset(checkpoint);

    ViewRecord record = new ViewRecord(name, ViewState.LIVE, 0, 0, null, null, null);
    assertThat(target.state(0))
        .contains(new TargetState(checkpoint, List.of(), Set.of(), Set.of(), List.of(record)));
    assertThat(lines("TABLE v")).containsExactly("1");
    publish(generation, row(1, 3L));
    assertThat(lines("TABLE v")).containsExactly("3");
  }

  @Test
  void aSecondWriterIsFenced() {
    Checkpoint stale = checkpoint;
    commit(transaction -> {});
    try (Target second = open("shop")) {
      assertFails(ErrorCode.FENCED, "shop", () -> second.begin(stale, next()));
    }
  }

  @Test
  void closingWithoutCommitLeavesNoTrace() {
    Generation generation = view(List.of(0), ID);
    try (TargetTransaction transaction = target.begin(checkpoint, next())) {
      transaction.track(generation);
      transaction.publish(generation, Instant.EPOCH, false);
    }
    assertThat(target.state(0))
        .contains(new TargetState(checkpoint, List.of(), Set.of(), Set.of(), List.of()));
    assertThat(database.value("SELECT to_regclass('v')")).isNull();
  }

  @Test
  void connectsAgainAfterALostConnection() {
    Generation generation = view(List.of(0), ID);
    publish(generation);
    try (TargetTransaction transaction = target.begin(checkpoint, next())) {
      database.execute(
          """
          SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
          WHERE datname = current_database() AND application_name LIKE 'freshet%'
          """);
      assertThatThrownBy(() -> transaction.apply(generation, List.of(row(1, 1L)), Instant.EPOCH))
          .isInstanceOf(RetriableException.class);
    }
    apply(generation, row(1, 1L));
    assertThat(lines("TABLE v")).containsExactly("1");
  }

  @Test
  void connectsOnlyWhenUsedAndIsNamedWithoutItsLogin() {
    String address = PostgresServer.shared().address() + "/absent";
    try (Target absent =
        new PostgresTarget(new DatabaseUrl("postgres://postgres:postgres@" + address), "p")) {
      assertThat(absent.label()).isEqualTo(address);
      assertThat(absent.diagnose(List.of()))
          .extracting(FreshetException::code)
          .containsExactly(ErrorCode.DATABASE_UNREACHABLE);
    }
  }

  @Test
  void diagnoseFindsEveryFault() {
    database.execute("CREATE TABLE v (); CREATE TABLE delta_v (); CREATE TABLE taken ()");
    List<ViewTable> views =
        List.of(
            with(named(null, "v", new ViewTable.Index("taken", false, "(id)")), false, 1).table(),
            with(named(null, "absent"), true, 0).table(),
            with(named(null, "n".repeat(60)), false, 1).table(),
            named("_freshet", "w").table(),
            named(null, "fine").table());
    assertThat(target.diagnose(views))
        .extracting(FreshetException::code)
        .containsExactly(
            ErrorCode.TABLE_NOT_OURS,
            ErrorCode.TABLE_NOT_OURS,
            ErrorCode.TABLE_NOT_OURS,
            ErrorCode.PREBUILT_MISFIT,
            ErrorCode.BAD_VIEWS_FILE,
            ErrorCode.BAD_VIEWS_FILE);
  }

  @Test
  void trackingAgainStartsAGenerationOver() {
    Generation generation = named(null, "v");
    publish(generation, row(1, 1L, "a"));
    commit(transaction -> transaction.stage(generation, List.of(row(1, 2L, "b"))));
    Set<Long> ids = Set.of(generation.id());
    assertThat(target.state(0))
        .contains(new TargetState(checkpoint, List.of(generation), ids, ids, List.of()));
    commit(transaction -> transaction.track(generation));
    assertThat(target.state(0))
        .contains(new TargetState(checkpoint, List.of(generation), Set.of(), Set.of(), List.of()));
  }

  @Test
  void registerSaysWhichViewsAreKeptAndHow() {
    Generation v = named(null, "v");
    ViewName w = new ViewName("s", "w");
    Group hourly = new Group("hourly", Method.COMPLETE, Timing.every(Duration.ofHours(1)));
    String query = "SELECT name, state, group_name, method, timing FROM _freshet.views ORDER BY 1";
    target.register(Map.of(v.table().name(), Group.DEFAULT, w, hourly));
    commit(transaction -> transaction.record(List.of(live(v))));
    target.register(Map.of(v.table().name(), hourly));
    assertThat(lines(query))
        .containsExactly(
            "v|live|hourly|complete|EVERY '1 hour'", "w|orphaned|hourly|complete|EVERY '1 hour'");
    target.register(Map.of(w, Group.DEFAULT));
    assertThat(lines(query))
        .containsExactly(
            "v|orphaned|hourly|complete|EVERY '1 hour'", "w|loading|default|fast|ON COMMIT");
  }

  @Test
  void theHistoryKeepsEachViewsLastHundredEntries() {
    List<RefreshRecord> entries = new ArrayList<>(List.of(refresh("w", 7, "it's\0")));
    for (int i = 0; i < 130; i++) {
      entries.add(refresh("v", i, null));
    }
    commit(transaction -> transaction.log(entries));
    assertThat(
            lines(
                "SELECT count(*), min(rows_inserted) FROM _freshet.refresh_history WHERE name = 'v'"))
        .containsExactly("100|30");
    assertThat(
            lines(
                """
        SELECT group_name, method, reason, finished_at - started_at, rows_inserted, rows_deleted,
          compute_ms, stage_ms, apply_ms, error
        FROM _freshet.refresh_history WHERE name = 'w'
        """))
        .containsExactly("default|fast|asked|00:00:09|7|1|2|3|4|it's\\u0000");
  }

  @Test
  void pipelinesThatStartTogetherShareTheSchema() {
    database.execute("DROP SCHEMA _freshet CASCADE");
    List<CompletableFuture<Void>> starts = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Target other = open("p" + i);
      assertThat(other.state(0)).isEmpty();
      starts.add(
          CompletableFuture.runAsync(
              () -> {
                try (other) {
                  other.reset(checkpoint);
                }
              },
              task -> new Thread(task).start()));
    }
    starts.forEach(CompletableFuture::join);
    assertThat(database.value("SELECT count(*) FROM _freshet.checkpoint")).isEqualTo("4");
  }

  @Test
  void refusesALaterFormat() {
    database.execute("UPDATE _freshet.format SET version = 99");
    assertFails(ErrorCode.FORMAT_UNKNOWN, "99", () -> target.state(0));
    assertFails(ErrorCode.FORMAT_UNKNOWN, "99", () -> target.reset(checkpoint));
  }

  @Test
  void checkCreatesNothing() {
    database.execute("DROP SCHEMA _freshet CASCADE");
    target.check(
        List.of(
            new ViewTable(new ViewName("s", "v"), List.of(ID), List.of(), List.of(), false, 0)));
    assertThat(target.state(0)).isEmpty();
    assertThat(lines("SELECT FROM pg_namespace WHERE nspname IN ('s', '_freshet')")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          table | CREATE TABLE v (id int)
          view  | CREATE VIEW v AS SELECT 1
          index | CREATE TABLE t (id int); CREATE INDEX v ON t (id)
          type  | CREATE TYPE v AS ENUM ()
          """)
  void refusesWhatSomeoneElseCreated(String kind, String sql) {
    database.execute(sql);
    Generation generation = view(List.of(0), ID);
    String words = kind + " public.v was not created by Freshet";
    assertFails(ErrorCode.TABLE_NOT_OURS, words, () -> target.check(List.of(generation.table())));
    assertRefused(generation, words, () -> publish(generation));
  }

  @Test
  void noticesThatTheUserReplacedOurTable() {
    Generation generation = view(List.of(0), ID);
    publish(generation);
    apply(generation, row(1, 1L));
    target.check(List.of(generation.table()));
    database.execute("DROP TABLE v; CREATE TABLE v (id int PRIMARY KEY)");

    assertRefused(generation, "replaced", () -> apply(generation, row(1, 2L)));
    assertFails(ErrorCode.TABLE_NOT_OURS, "v", () -> target.check(List.of(generation.table())));
    assertThat(lines("TABLE v")).isEmpty();
  }

  @Test
  void aTableStaysOursWhenAllIsRestoredFromText() {
    Generation generation = view(List.of(0), ID);
    publish(generation);
    database.execute(
        """
        CREATE TABLE dump AS SELECT claim::text AS line FROM _freshet.tables claim;
        DELETE FROM _freshet.tables;
        DROP TABLE v;
        CREATE TABLE v (id int PRIMARY KEY);
        INSERT INTO _freshet.tables SELECT (line::_freshet.tables).* FROM dump
        """);
    target.check(List.of(generation.table()));
    apply(generation, row(1, 1L));
    assertThat(lines("TABLE v")).containsExactly("1");
  }

  @Test
  void onePipelineMayNotTakeAnothersTable() {
    Generation generation = view(List.of(0), ID);
    publish(generation, row(1, 1L));
    try (Target other = open("other")) {
      assertFails(
          ErrorCode.TABLE_NOT_OURS,
          "belongs to the pipeline shop",
          () -> other.check(List.of(generation.table())));
      other.reset(checkpoint);
      try (TargetTransaction transaction = other.begin(checkpoint, next())) {
        assertRefused(
            generation,
            "pipeline shop",
            () -> transaction.publish(generation, Instant.EPOCH, false));
      }
    }
    assertThat(lines("TABLE v")).containsExactly("1");
  }

  @Test
  void refusesNamesThatWouldCollide() {
    database.execute("CREATE TABLE taken ()");
    ViewTable plain = view(List.of(), ID).table();
    ViewTable qualified =
        new ViewTable(
            new ViewName("public", "v"),
            List.of(ID),
            List.of(),
            List.of(new ViewTable.Index("taken", false, "(id)")),
            false,
            0);
    assertFails(ErrorCode.BAD_VIEWS_FILE, "share", () -> target.check(List.of(plain, qualified)));
    assertFails(ErrorCode.TABLE_NOT_OURS, "public.taken", () -> target.check(List.of(qualified)));
  }

  @Test
  void refusesAReadOnlyDatabase() {
    database.execute(
        "ALTER DATABASE " + database.name() + " SET default_transaction_read_only = on");
    try (Target readOnly = open("shop")) {
      assertFails(ErrorCode.TARGET_FAILED, "read-only", () -> readOnly.check(List.of()));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theGrantsThatCheckPrintsAreEnough(boolean schemaExists) {
    String role = "writer_" + database.name();
    database.execute("CREATE ROLE " + role + " LOGIN PASSWORD 'secret'");
    if (!schemaExists) {
      database.execute("DROP SCHEMA _freshet CASCADE");
    }
    Generation generation = view(List.of(0), ID);
    try (Target limited = new PostgresTarget(new DatabaseUrl(database.url(role, "secret")), "p")) {
      FreshetException missing =
          assertThrows(FreshetException.class, () -> limited.check(List.of(generation.table())));
      assertThat(missing.code()).isEqualTo(ErrorCode.PRIVILEGE_MISSING);
      database.execute(missing.fix());

      limited.check(List.of(generation.table()));
      limited.reset(checkpoint);
      try (TargetTransaction transaction = limited.begin(checkpoint, next())) {
        fill(transaction, generation, false, row(1, 1L));
        transaction.record(List.of(live(generation)));
        transaction.log(List.of(refresh("v", 1, null)));
        transaction.commit();
      }
    }
    assertThat(lines("TABLE v")).containsExactly("1");
  }
}
