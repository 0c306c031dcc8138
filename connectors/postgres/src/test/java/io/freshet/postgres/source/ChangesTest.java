package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.Cut;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Unchanged;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangesTest extends SourceFixture {
  private static final String LARGE =
      "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 400) n)";

  @Test
  void theLogAndASnapshotGiveTheServersOwnValues() {
    database.execute(
        """
        CREATE TYPE mood AS ENUM ('sad', 'it''s, "ok"');
        CREATE TYPE pair AS (at timestamptz, span interval, bytes bytea, x float8);
        CREATE DOMAIN amount AS numeric(7, 2);
        CREATE TABLE t (b bool, i2 int2, i8 int8, n numeric, a amount, f4 real, f8 float8, s text,
          c char(4), v varchar(5), by bytea, d date, ti time(0), tz timetz, ts timestamp(3),
          tstz timestamptz, iv interval, ym interval year to month, u uuid, j json, jb jsonb, m mood,
          ms mood[], grid int[], texts text[], p pair, r tstzrange, bits bit(3), ip inet,
          cash money, boxes box[], x xml)
        """);
    for (String setting :
        List.of(
            "timezone = 'America/Caracas'",
            "datestyle = 'German'",
            "intervalstyle = 'iso_8601'",
            "bytea_output = 'escape'",
            "extra_float_digits = -3")) {
      database.execute("ALTER DATABASE " + database.name() + " SET " + setting);
    }
    capture("t");
    List<@Nullable Change> logged =
        changes(
            """
            INSERT INTO t VALUES (true, -32768, 9223372036854775807, 'NaN', 1.5, '-0', 0.1::float8 + 0.2,
              E'tab\\t line\\n\\r \\\\N \\b\\f\\013 é😀', 'a', '', '\\x00ff5c', '0044-03-15 BC', '24:00',
              '01:02:03.5+05:45', '-infinity', '1883-11-18 12:00:00.000001-05', '1 mon -2 days 00:00:00.25',
              '1-2', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', '{"a" : 1,  "a": 2}', '{"b": 1.0, "a": []}',
              'it''s, "ok"', ARRAY['sad', NULL]::mood[], '[0:1][2:3]={{1,NULL},{3,4}}',
              ARRAY['NULL', NULL, '', 'a\\b"'], ROW('2020-06-01 00:00+02', '1 year', '\\x01', 1 / 3.0),
              '[2020-01-01 00:00+01,)', B'101', '10.0.0.0/8', 12.5, ARRAY[box '(1,1),(0,0)', '(2,2),(1,1)'],
              '<a>b</a>');
            INSERT INTO t (n, f8, s, d, tstz) VALUES ('-Infinity', 'NaN', '\\N', 'infinity', 'infinity');
            INSERT INTO t DEFAULT VALUES
            """);
    List<Row> copied;
    try (Cut cut = source.cut()) {
      copied = rows(cut, table("t"));
    }
    assertThat(logged).containsExactlyElementsOf(copied.stream().map(Change::insert).toList());
    List<Column> columns = table("t").columns();
    List<List<@Nullable String>> printed = database.rows("SELECT * FROM t");
    for (int row = 0; row < printed.size(); row++) {
      for (int i = 0; i < columns.size(); i++) {
        Object value = copied.get(row).get(i);
        assertThat(value == null ? null : ValueText.format(value, columns.get(i).type()))
            .as(columns.get(i).name())
            .isEqualTo(printed.get(row).get(i));
      }
    }
  }

  @Test
  void aChangeOfKeyIsOneUpdateThatLeavesLargeValuesOut() {
    database.execute("CREATE TABLE t (id int PRIMARY KEY, body text, n int DEFAULT 7)");
    database.execute("INSERT INTO t VALUES (1, " + LARGE + ")");
    capture("t");
    assertThat(
            changes(
                """
                UPDATE t SET n = NULL;
                UPDATE t SET id = 2;
                UPDATE t SET body = '__debezium_unavailable_value';
                DELETE FROM t
                """))
        .containsExactly(
            Change.update(null, Row.of(1L, Unchanged.VALUE, null)),
            Change.update(Row.of(1L, null, null), Row.of(2L, Unchanged.VALUE, null)),
            Change.update(null, Row.of(2L, "__debezium_unavailable_value", null)),
            Change.delete(Row.of(2L, null, null)));
  }

  @Test
  void aKeyThatIsStoredOutOfLineIsNeverLeftOut() {
    database.execute(
        """
        CREATE TABLE t (id text PRIMARY KEY, n int);
        ALTER TABLE t ALTER id SET STORAGE EXTERNAL;
        INSERT INTO t VALUES (repeat('k', 2500), 1)
        """);
    capture("t");
    String key = "k".repeat(2500);
    assertThat(changes("UPDATE t SET n = 2"))
        .containsExactly(Change.update(Row.of(key, null), Row.of(key, 2L)));
  }

  @Test
  void aTableWithoutAKeyGivesWholeRows() {
    database.execute("CREATE TABLE t (n int, body text); INSERT INTO t VALUES (1, " + LARGE + ")");
    String body = database.value("SELECT body FROM t");
    capture("t");
    assertThat(changes("UPDATE t SET n = 2; DELETE FROM t"))
        .containsExactly(
            Change.update(Row.of(1L, body), Row.of(2L, body)), Change.delete(Row.of(2L, body)));
  }

  @Test
  void oneTruncateNamesEachOfItsTablesWhateverTheyAreCalled() {
    database.execute(
        """
        CREATE TABLE "a.""b' ?" ("x ""y" int PRIMARY KEY);
        CREATE TABLE "Ünï\\" ();
        CREATE TABLE other (n int);
        INSERT INTO "Ünï\\" DEFAULT VALUES
        """);
    capture("a.\"b' ?", "Ünï\\");
    try (Cut cut = source.cut()) {
      assertThat(rows(cut, table("Ünï\\"))).containsExactly(Row.EMPTY);
      assertThat(rows(cut, table("a.\"b' ?"))).isEmpty();
    }
    database.execute("TRUNCATE \"Ünï\\\", other, \"a.\"\"b' ?\"");
    assertThat(recorder.through(source.mark()).stream().flatMap(each -> each.heard().stream()))
        .containsExactly(
            new Recorder.Heard(new TableName("public", "Ünï\\"), Change.truncate()),
            new Recorder.Heard(new TableName("public", "a.\"b' ?"), Change.truncate()));
  }

  @Test
  void partitionsChangeAsTheirRoot() {
    database.execute(
        """
        CREATE TABLE t (id int, note text) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF t (PRIMARY KEY (id)) FOR VALUES FROM (0) TO (10);
        CREATE TABLE high (note text, id int);
        ALTER TABLE t ATTACH PARTITION high DEFAULT;
        INSERT INTO t VALUES (1, 'a')
        """);
    capture("t");
    assertThat(changes("UPDATE t SET id = 11; UPDATE high SET note = 'b'"))
        .containsExactly(
            Change.delete(Row.of(1L, "a")),
            Change.insert(Row.of(11L, "a")),
            Change.update(Row.of(11L, "a"), Row.of(11L, "b")));
    try (Cut cut = source.cut()) {
      assertThat(rows(cut, table("t"))).containsExactly(Row.of(11L, "b"));
    }
  }

  @Test
  void generatedColumnsBreakNoWrite() {
    database.execute(
        """
        CREATE TABLE stored (n int, twice int GENERATED ALWAYS AS (2 * n) STORED);
        CREATE TABLE virtual (twice int GENERATED ALWAYS AS (2 * n) VIRTUAL, n int PRIMARY KEY);
        INSERT INTO stored VALUES (1);
        INSERT INTO virtual (n) VALUES (1)
        """);
    capture("stored", "virtual");
    assertThat(table("virtual").computed())
        .extracting(Table.Computed::expression)
        .containsExactly("(2 * n)");
    assertThat(changes("UPDATE stored SET n = 2; UPDATE virtual SET n = 2"))
        .containsExactly(
            Change.update(Row.of(1L, 2L), Row.of(2L, 4L)), Change.update(Row.of(1L), Row.of(2L)));
  }

  @Test
  void columnsAreFoundByNameAndTablesByNumber() {
    database.execute("CREATE TABLE t (id int PRIMARY KEY, a text)");
    capture("t");
    assertThat(
            changes(
                """
                ALTER TABLE t DROP a, ADD extra int, ADD a text;
                ALTER TABLE t RENAME TO away;
                INSERT INTO away VALUES (1, 2, 'x');
                ALTER TABLE away RENAME TO t
                """))
        .containsExactly(Change.insert(Row.of(1L, "x")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t DROP n",
        "ALTER TABLE t ALTER n TYPE text",
        "ALTER TABLE t ALTER n TYPE numeric(9, 3)",
        "ALTER TABLE t REPLICA IDENTITY USING INDEX t_n_key"
      })
  void rowsThatNoLongerFitAreAMisfitAndOtherTablesGoOn(String migration) {
    database.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, n numeric(9, 2) NOT NULL UNIQUE);
        CREATE TABLE other (id int PRIMARY KEY)
        """);
    capture("t", "other");
    assertThat(
            changes(
                "INSERT INTO t VALUES (1, 2); %s; DELETE FROM t; INSERT INTO other VALUES (3)"
                    .formatted(migration)))
        .containsExactly(
            Change.insert(Row.of(1L, new BigDecimal("2.00"))), null, Change.insert(Row.of(3L)));
  }

  @Test
  void aKeylessTableThatStopsLoggingWholeRowsIsAMisfit() {
    database.execute("CREATE TABLE t (id int, note text); INSERT INTO t VALUES (1, 'a')");
    capture("t");
    assertThat(
            changes("ALTER TABLE t ADD PRIMARY KEY (id), REPLICA IDENTITY DEFAULT; DELETE FROM t"))
        .containsExactly((Change) null);
  }

  @Test
  void rarerTypesAndLargeValuesArriveAsTheServerPrintsThem() {
    database.execute(
        """
      CREATE EXTENSION hstore; CREATE EXTENSION citext;
      CREATE TABLE t AS SELECT 'a=>NULL, "b c"=>1'::hstore, 'Aa'::citext, 'a:1 b'::tsvector,
        '08:00:2b:01:02:03'::macaddr, '10.1/16'::cidr, B'10'::varbit, '{[1,3),[5,)}'::int4multirange,
        'empty'::numrange, point(0.1, 1e300), 4294967295::oid, 'x'::"char", 'n'::name, '1/A'::pg_lsn,
        '$.a[*]'::jsonpath, 1e-400::numeric, '{}'::date[], repeat(md5('a'), 100000) AS large
      """);
    capture("t");
    Row loaded;
    try (Cut cut = source.cut()) {
      loaded = rows(cut, table("t")).get(0);
    }

    assertThat(changes("INSERT INTO t TABLE t")).containsExactly(Change.insert(loaded));
    List<Column> columns = table("t").columns();
    assertThat(
            IntStream.range(0, columns.size())
                .mapToObj(i -> ValueText.format(loaded.get(i), columns.get(i).type()))
                .toList())
        .isEqualTo(database.rows("TABLE t").get(0));
  }
}
