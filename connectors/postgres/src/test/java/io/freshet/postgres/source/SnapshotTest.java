package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Snapshot;
import io.freshet.core.source.Source;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotTest extends SourceFixture {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final String SLEEPERS =
      "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";

  @BeforeEach
  void createTable() {
    database.execute("CREATE TABLE t (n int PRIMARY KEY); INSERT INTO t VALUES (1)");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itShowsTheTransactionsThatItIncludesAndNoneAfterItsTime(boolean isCut) {
    capture("t");
    database.execute("INSERT INTO t VALUES (2)");
    try (Snapshot snapshot = isCut ? source.cut() : source.snapshot()) {
      database.execute("INSERT INTO t VALUES (3)");
      assertThat(query(snapshot, "SELECT n FROM t ORDER BY n DESC; "))
          .containsExactly(Row.of(2L), Row.of(1L));
      assertThat(query(snapshot, "SELECT (extract(epoch FROM now()) * 1000000)::bigint -- now"))
          .containsExactly(Row.of(ChronoUnit.MICROS.between(Instant.EPOCH, snapshot.time())));
      List<Recorder.Transaction> heard = recorder.through(source.mark());
      assertThat(heard.stream().map(each -> snapshot.includes(each.id())))
          .containsExactly(true, false, false);
      assertThat(snapshot.time()).isBetween(heard.get(0).time(), heard.get(1).time());
    }
  }

  @Test
  void itWaitsForNoWriterAndHoldsNoLockBetweenQueries() throws SQLException {
    try (Connection writer = database.connect()) {
      Session.execute(writer, "BEGIN; INSERT INTO t VALUES (2)");
      try (Snapshot snapshot = source.snapshot()) {
        Session.execute(writer, "COMMIT");
        assertThat(query(snapshot, "TABLE t")).containsExactly(Row.of(1L));
        database.execute("BEGIN; LOCK t NOWAIT; COMMIT");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          timezone | 'Asia/Kolkata' | jit | on
          DateStyle | 'German' | timezone | 'America/St_Johns'
          DateStyle | 'SQL, DMY' | IntervalStyle | sql_standard
          DateStyle | 'ISO, DMY' | IntervalStyle | iso_8601
          bytea_output | escape | quote_all_identifiers | on
          extra_float_digits | -3 | statement_timeout | '1h'
          """)
  void aQueryIsComputedAsAUsersAndItsValuesAreExact(
      String first, String firstValue, String second, String secondValue) {
    database.execute(
        """
        CREATE SCHEMA own;
        CREATE FUNCTION own.spell(value anyelement) RETURNS text LANGUAGE plpgsql
          AS $$ BEGIN RAISE NOTICE 'spelling'; RETURN value::text; END $$;
        CREATE TABLE own.v AS SELECT timestamptz '1850-03-04 22:30:00.5+00' + n * interval '170 years' AS at,
          date '2024-03-04' AS day, interval '-1 year 2 days -3.5 seconds' AS span,
          0.1::float8 + 0.2 AS wide, 1.2345678::real AS narrow, '\\x5c00ff41'::bytea AS bytes,
          E'a\\t\\\\N\\n?' AS words, NULL::int AS nothing
        FROM generate_series(0, 1) n;
        ALTER DATABASE %1$s SET search_path = own;
        ALTER DATABASE %1$s SET %2$s = %3$s;
        ALTER DATABASE %1$s SET %4$s = %5$s
        """
            .formatted(database.name(), first, firstValue, second, secondValue));
    String plain =
        "SELECT *, v::text AS whole, spell(day), date_trunc('day', at), '01/02/2003'::date AS literal,"
            + " ARRAY[span] AS spans, quote_ident('a') FROM v";
    String opaque = "SELECT tstzrange(at, NULL), v, ARRAY[point(wide, 0)] FROM v";
    try (Source user = open(database.url());
        Snapshot snapshot = user.snapshot()) {
      for (String sql : List.of(plain, opaque, plain + " WHERE false")) {
        database.execute(
            """
            BEGIN; SET LOCAL search_path = own; SET LOCAL %s = %s; SET LOCAL %s = %s;
            CREATE TABLE public.expected AS %s; COMMIT
            """
                .formatted(first, firstValue, second, secondValue, sql));
        List<Column> columns = user.catalog().describe(sql);
        List<List<@Nullable String>> printed = new ArrayList<>();
        snapshot.query(sql, columns, PATIENCE, row -> printed.add(print(row, columns)));
        assertThat(printed).isEqualTo(database.rows("TABLE expected"));
        database.execute("DROP TABLE expected");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT 1 / (50000 - n) FROM generate_series(1, 50000) n | division by zero
          SELECT writes() | read-only transaction
          SELECT raises() | not the connection
          SELECT n FROM gone | "gone" does not exist
          SELECT n::bigint FROM t | now returns ("n" bigint)
          SELECT n, n FROM t | now returns
          SELECT 1; COMMIT | not a single query
          SELECT 1) TO STDOUT; COMMIT; COPY (SELECT 1 | syntax error
          """)
  void aRejectedQueryLeavesTheSnapshotGood(String sql, String message) {
    database.execute(
        """
        CREATE FUNCTION writes() RETURNS int LANGUAGE sql AS 'INSERT INTO t VALUES (9) RETURNING n';
        CREATE FUNCTION raises() RETURNS int LANGUAGE plpgsql
          AS $$ BEGIN RAISE 'not the connection' USING ERRCODE = '08006'; END $$;
        ALTER DATABASE %s SET DateStyle = German
        """
            .formatted(database.name()));
    String column =
        sql.contains("()") ? sql.substring(7, 13) : sql.contains("/") ? "?column?" : "n";
    try (Snapshot snapshot = source.snapshot()) {
      database.execute("INSERT INTO t VALUES (2)");
      assertThatThrownBy(
              () ->
                  snapshot.query(
                      sql, List.of(new Column(column, Type.INTEGER, true)), PATIENCE, row -> {}))
          .isInstanceOf(QueryRejectedException.class)
          .hasMessageContaining(message);
      assertThat(query(snapshot, "TABLE t")).containsExactly(Row.of(1L));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT 1 FROM pg_sleep(600)", "TABLE t"})
  void aQueryThatIsSlowOrLockedOutIsRejected(String sql) {
    List<Column> columns = source.catalog().describe(sql);
    try (Snapshot snapshot = source.snapshot()) {
      database.execute("BEGIN; LOCK t");
      assertThatThrownBy(() -> snapshot.query(sql, columns, Duration.ofMillis(100), row -> {}))
          .isInstanceOf(QueryRejectedException.class)
          .hasMessageContaining("timeout");
      database.execute("COMMIT");
      assertThat(query(snapshot, "SELECT n FROM t, pg_sleep(0.2)")).containsExactly(Row.of(1L));
    }
  }

  @Test
  void rowSecurityIsAnError() {
    database.execute(
        """
        CREATE ROLE %1$s LOGIN PASSWORD 'secret';
        GRANT SELECT ON t TO %1$s;
        ALTER TABLE t ENABLE ROW LEVEL SECURITY
        """
            .formatted(name));
    try (Source guest = open(database.url(name, "secret"));
        Snapshot snapshot = guest.snapshot()) {
      assertThatThrownBy(() -> query(snapshot, "TABLE t"))
          .isInstanceOf(QueryRejectedException.class)
          .hasMessageContaining("row-level security");
      assertThat(query(snapshot, "SELECT 1")).containsExactly(Row.of(1L));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TRUNCATE t",
        "ALTER TABLE t ADD x float8 DEFAULT random()",
        "DROP TABLE t; CREATE TABLE t AS SELECT 1 AS n",
        "ALTER TABLE t RENAME TO old; ALTER TABLE spare RENAME TO t",
        "TRUNCATE part",
        "DROP TABLE part",
        "ALTER TABLE whole ATTACH PARTITION spare FOR VALUES IN (2)",
        "REFRESH MATERIALIZED VIEW kept"
      })
  void aTableThatIsNoLongerTheSnapshotsIsNoticedInsideAFunction(String migration) {
    database.execute(
        """
        CREATE TABLE whole (n int) PARTITION BY LIST (n);
        CREATE TABLE part PARTITION OF whole FOR VALUES IN (1);
        CREATE TABLE spare AS SELECT 2 AS n;
        CREATE TABLE untouched AS SELECT 3 AS n;
        CREATE MATERIALIZED VIEW kept AS SELECT 4 AS n;
        CREATE FUNCTION total() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN RETURN sum(n) FROM (
          SELECT n FROM t UNION ALL TABLE whole UNION ALL TABLE kept) each; END $$
        """);
    try (Snapshot snapshot = source.snapshot()) {
      assertThat(query(snapshot, "SELECT total()")).containsExactly(Row.of(5L));
      database.execute(migration + "; CREATE INDEX ON untouched (n)");
      assertThatThrownBy(() -> query(snapshot, "SELECT total()"))
          .isInstanceOf(RetriableException.class);
      assertThat(query(snapshot, "TABLE untouched")).containsExactly(Row.of(3L));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aQueryEndsOnBothSidesWhenEitherHangsUp(boolean byServer) {
    try (Snapshot snapshot = source.snapshot()) {
      CompletableFuture<List<Row>> rows =
          CompletableFuture.supplyAsync(() -> query(snapshot, "SELECT 1 FROM pg_sleep(600)"));
      await().atMost(PATIENCE).until(() -> !database.rows(SLEEPERS).isEmpty());
      if (byServer) {
        database.execute("SELECT pg_terminate_backend((" + SLEEPERS + "))");
      } else {
        snapshot.close();
      }
      assertThatThrownBy(rows::join).hasCauseInstanceOf(RetriableException.class);
      await().until(() -> database.rows(SLEEPERS).isEmpty());
    }
  }

  private List<Row> query(Snapshot snapshot, String sql) {
    List<Row> rows = new ArrayList<>();
    snapshot.query(sql, source.catalog().describe(sql), PATIENCE, rows::add);
    return rows;
  }

  private static List<@Nullable String> print(Row row, List<Column> columns) {
    List<@Nullable String> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Object value = row.get(i);
      values.add(value == null ? null : ValueText.format(value, columns.get(i).type()));
    }
    return values;
  }
}
