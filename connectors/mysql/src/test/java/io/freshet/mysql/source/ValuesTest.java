package io.freshet.mysql.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.freshet.contract.Transcript;
import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.row.Row;
import io.freshet.core.value.Bytes;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.MysqlServer.Flavor;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Flavor.class)
class ValuesTest extends MysqlFixture {
  ValuesTest(Flavor flavor) {
    super(MysqlServer.shared(flavor));
  }

  @Test
  void oddValuesAreThoseThatWereWritten() {
    execute(
        "CREATE TABLE t (a tinyint(1), b bigint unsigned, c float, d time(1), e date, f datetime(2), g timestamp null, h binary(2), i char(3), j bit(9), k year, l date)");
    Transcript transcript = follow("t");
    execute(
        "SET sql_mode = '', time_zone = '+02:00'; INSERT INTO t VALUES (2, 18446744073709551615, 1.2345678, '-25:00:00.5', '2024-00-15', 0, '2000-01-01 02:00:01', 'a', 'a ', 257, 0, '1999-12-31')");
    assertThat(heard(transcript))
        .containsExactly(
            inserted(
                "t",
                2L,
                new BigDecimal("18446744073709551615"),
                1.2345678f,
                -90_000_500_000L,
                "2024-00-15",
                "0000-00-00 00:00:00.00",
                1_000_000L,
                new Bytes(new byte[] {'a', 0}),
                "a",
                257L,
                0L,
                -1L));
  }

  @Test
  void bitsAreNumbersInEveryPlaceOfAQuery() {
    execute("CREATE TABLE t (g int, b bit(9)); INSERT INTO t VALUES (1, 305), (2, 305)");
    for (String query :
        List.of(
            "SELECT MAX(b) FROM t",
            "SELECT MAX(b) FROM t GROUP BY g",
            "SELECT COALESCE(b, b) FROM t",
            "SELECT b FROM t UNION SELECT b FROM t",
            "SELECT b FROM t GROUP BY b",
            "SELECT m FROM (SELECT MAX(b) AS m FROM t) AS d",
            "SELECT (SELECT b FROM t LIMIT 1)",
            "SELECT DISTINCT IF(g, b, b) FROM t")) {
      assertThat(rows(query))
          .as(query)
          .extracting(row -> row.get(0).toString())
          .containsOnly("305");
    }
  }

  @Test
  void aQueryRunsInTheServersZoneAndGivesInstants() {
    execute(
        "SET sql_mode = ''; CREATE TABLE t (at timestamp null); INSERT INTO t VALUES ('2000-01-01 00:00:01'), (0), (NULL)");
    setGlobal("time_zone", "'+05:00'");
    assertThat(rows("SELECT at, TIME_TO_SEC(TIME(at)) > 18000 FROM t -- a comment"))
        .containsExactlyInAnyOrder(
            Row.of(1_000_000L, 1L), Row.of("0000-00-00 00:00:00", 0L), Row.of(null, null));
  }

  @Test
  void generatedAndInvisibleColumnsAreCaptured() {
    execute(
        "CREATE TABLE t (a int, v int AS (a + 1) VIRTUAL, s varchar(20) AS (CONCAT(a, 'x')) STORED, w text AS (UPPER(s)) VIRTUAL, i int INVISIBLE DEFAULT 7); INSERT INTO t (a) VALUES (1), (5)");
    assertThat(table("t").columns()).hasSize(5);
    assertFollows(
        "t",
        "INSERT INTO t (a) VALUES (2); UPDATE t SET i = 8; UPDATE t SET a = 3 WHERE a = 1; DELETE FROM t WHERE a = 5");
  }

  @Test
  void compressedEventsAndRowsLargerThanAPacketAreRead() {
    execute("CREATE TABLE t (id int PRIMARY KEY, body longtext)");
    assertFollows(
        "t",
        "INSERT INTO t VALUES (1, REPEAT('ab', 9000000)); DELETE FROM t; INSERT INTO t VALUES (2, 'x')");
    if (mariaDb) {
      setGlobal("log_bin_compress", "ON");
    } else {
      execute("SET binlog_transaction_compression = ON");
    }
    assertFollows(
        "t",
        "TRUNCATE /* "
            + "x".repeat(300)
            + " */ t; BEGIN; INSERT INTO t VALUES (3, REPEAT('é', 999)), (4, REPEAT('b', 999));"
            + " UPDATE t SET body = CONCAT(body, 'c'); DELETE FROM t WHERE id = 4; COMMIT");
  }

  @Test
  void partialUpdatesOfJsonAreApplied() {
    assumeFalse(mariaDb);
    execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, k json, j json, v vector(2));
        INSERT INTO t VALUES (1, '[]', JSON_OBJECT('a b', JSON_ARRAY(1, 2, 3, 4), 'c', 'long enough', 'd"', 1, 'pad', REPEAT('x', 500)), NULL);
        SET binlog_row_value_options = PARTIAL_JSON""");
    assertFollows(
        "t",
        """
        UPDATE t SET j = JSON_SET(j, '$.c', 'short', '$."a b"[last]', 9), v = STRING_TO_VECTOR('[1, 2]');
        UPDATE t SET j = JSON_REMOVE(j, '$."a b"[0]', '$."d\\\\""', '$."a b"[last-1]');
        UPDATE t SET j = JSON_SET(j, '$.b', JSON_ARRAY(1.5), '$."a b"[7]', 5)""");
  }

  @Test
  void doublesInJsonAreSpelledAsTheServerDoes() {
    assumeFalse(mariaDb);
    Random random = new Random(1);
    execute("CREATE TABLE t (j json)");
    assertFollows(
        "t",
        IntStream.range(0, 400)
            .mapToObj(
                i ->
                    "(JSON_ARRAY(%se%d))"
                        .formatted(
                            random.nextLong() >> random.nextInt(63),
                            i % 2 == 0 ? random.nextInt(60) - 40 : random.nextInt(600) - 320))
            .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
  }

  @Test
  void aVirtualColumnThatDependsOnTheSessionsZoneIsNotCaptured() {
    setGlobal("sql_mode", "'ANSI_QUOTES'");
    execute(
        """
        CREATE TABLE t (später timestamp null, n int, d date AS (CAST(später AS DATE)) VIRTUAL, y int AS (YEAR(d)) VIRTUAL, m int AS (n + 1) VIRTUAL);
        INSERT INTO t (später, n) VALUES ('2000-01-01 00:00:01', 1)""");
    assertFollows(
        "t",
        "SET time_zone = '+05:00'; INSERT INTO t (später, n) VALUES ('2001-01-01 01:00:00', 2); DELETE FROM t WHERE n = 1");
    assertThat(table("t").columns()).extracting(Column::name).containsExactly("später", "n", "m");
  }

  @Test
  void theCatalogAndAQueryAgreeOnSettingsAlsoAfterTheyChange() {
    String settings = "CONCAT_WS(' ', @@time_zone, COLLATION('a'), @@sql_mode, 1 / 3)";
    Catalog catalog = source().catalog();
    assertThat(rows("SELECT " + settings)).containsExactly(Row.of(catalog.evaluate(settings)));
    setGlobal("time_zone", "'+05:00'");
    setGlobal("sql_mode", "'NO_UNSIGNED_SUBTRACTION'");
    setGlobal("div_precision_increment", "2");
    assertThat(catalog.evaluate(settings))
        .startsWith("+05:00 ")
        .endsWith(" NO_UNSIGNED_SUBTRACTION 0.33");
    assertThat(rows("SELECT " + settings + ", 1 / 3"))
        .containsExactly(Row.of(catalog.evaluate(settings), new BigDecimal("0.33")));
  }
}
