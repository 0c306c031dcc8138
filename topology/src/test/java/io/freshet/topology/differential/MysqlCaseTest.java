package io.freshet.topology.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.error.FreshetException;
import io.freshet.core.json.Json;
import io.freshet.core.value.Dialect;
import io.freshet.sql.PlannedView;
import io.freshet.sql.explain.PlanText;
import io.freshet.sql.file.ViewsFile;
import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.SqlCase;
import io.freshet.topology.differential.MysqlTrial.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Everyday views, and those that must be refused, against MySQL and MariaDB. */
class MysqlCaseTest {
  @TempDir Path scratch;

  @ParameterizedTest
  @EnumSource
  void everydayViewsAreFastAndRight(MysqlServer.Flavor flavor) throws IOException {
    String text = Files.readString(Path.of("src/test/resources/mysql-cases/shop.sql"));
    SqlCase shop = SqlCase.parse("shop", text);
    String file = text.substring(text.indexOf("-- views"), text.indexOf("-- step"));
    try (MysqlDatabase database = MysqlServer.shared(flavor).createDatabase();
        MysqlTrial trial = new MysqlTrial(database, scratch)) {
      database.execute(shop.tables());
      List<PlannedView> views = trial.plan(file);
      List<Outcome> outcomes =
          trial.run(file, shop.steps().stream().map(SqlCase.Step::sql).toList(), 1);

      assertThat(
              IntStream.range(0, views.size())
                  .filter(i -> outcomes.get(i).kind() != Outcome.Kind.RIGHT)
                  .mapToObj(i -> views.get(i).table().name() + ": " + outcomes.get(i)))
          .isEmpty();
      assertThat(views.get(0).table().key()).as("a copy's key").containsExactly(0);
      assertThat(views.get(0).program().weights()).isEmpty();
      assertThat(views.get(3).table().key()).as("a group's key").containsExactly(0);
      assertThat(Json.write(views.get(3).program())).hasSizeLessThan(60_000);
      assertThat(views).allMatch(view -> !PlanText.plan(view.program().plan()).isEmpty());
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatIsNotReproducedIsAReasonWithItsPlace(MysqlServer.Flavor flavor) {
    Map<String, String> reasons =
        Map.of(
            "MIN(cz) FROM t", "the collation utf8mb4_czech_ci",
            "CONCAT(z) FROM t", "as text",
            "RAND() FROM t", "volatile",
            "DATE(s) FROM t", "as a date",
            "JSON_LENGTH(s) FROM t", "the function json_length");
    try (MysqlDatabase database = MysqlServer.shared(flavor).createDatabase();
        MysqlTrial trial = new MysqlTrial(database, scratch)) {
      database.execute(
          "CREATE TABLE t (s text, z int(5) ZEROFILL, cz text COLLATE utf8mb4_czech_ci)");
      reasons.forEach(
          (rest, reason) ->
              assertThat(
                      trial
                          .plan("CREATE MATERIALIZED VIEW v AS SELECT\n  " + rest)
                          .get(0)
                          .reasons())
                  .singleElement()
                  .asString()
                  .startsWith("line 2, column 3")
                  .contains(reason));
    }
  }

  @ParameterizedTest
  @EnumSource
  void theServersSettingsAreHonouredOrRefused(MysqlServer.Flavor flavor) {
    String file =
        """
        CREATE MATERIALIZED VIEW zoned AS SELECT DATE(ts) d, HOUR(ts) h, CONCAT(ts) t,
          UNIX_TIMESTAMP(ts) u, WEEK(ts) w FROM t WHERE ts < NOW() AND ts > '2024-02-29 01:00:00';
        CREATE MATERIALIZED VIEW numbers AS SELECT u - 9 AS below, u / 3 AS third FROM t;
        CREATE MATERIALIZED VIEW cut AS SELECT GROUP_CONCAT(s ORDER BY u) AS list FROM t;
        CREATE MATERIALIZED VIEW quotes AS SELECT "s" FROM t;
        CREATE MATERIALIZED VIEW pipes AS SELECT s || s AS twice FROM t;
        """;
    MysqlServer server = MysqlServer.shared(flavor);
    List<String> settings =
        List.of(
            "time_zone = '+05:30'",
            "sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_UNSIGNED_SUBTRACTION'",
            "div_precision_increment = 2",
            "default_week_format = 3",
            "group_concat_max_len = 6");
    try (MysqlDatabase database = server.createDatabase()) {
      List<String> before =
          settings.stream()
              .map(setting -> setting.split(" ", 2)[0])
              .map(
                  name ->
                      name
                          + " = "
                          + database.value(
                              (name.matches("time_zone|sql_mode")
                                      ? "SELECT QUOTE(@@global.%s)"
                                      : "SELECT @@global.%s")
                                  .formatted(name)))
              .toList();
      database.execute(
          """
          CREATE TABLE t (ts timestamp NULL, u int unsigned, s varchar(9));
          INSERT INTO t VALUES ('2024-02-28 20:00:00', 1, 'abcd'), ('2024-03-02 04:59:00', 2, 'éé')""");
      settings.forEach(setting -> server.administer("SET GLOBAL " + setting));
      try (MysqlTrial trial = new MysqlTrial(database, scratch)) {
        List<Outcome> outcomes = trial.run(file, List.of("UPDATE t SET u = 5 WHERE u = 1"), 1);

        assertThat(outcomes.subList(0, 3)).containsOnly(new Outcome(Outcome.Kind.RIGHT, ""));
        assertThat(outcomes.get(3).detail()).contains("ANSI_QUOTES");
        assertThat(outcomes.get(4).detail()).contains("PIPES_AS_CONCAT");
      } finally {
        before.forEach(setting -> server.administer("SET GLOBAL " + setting));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT 1 /*!80000 + 1 */", "SELECT 1 INTO @a", "SELECT 'a\\'"})
  void aQueryThatIsNoPlainSelectIsAnError(String query) {
    assertThatThrownBy(() -> ViewsFile.ofQuery(query, Dialect.MYSQL))
        .isInstanceOf(FreshetException.class)
        .hasMessageStartingWith("query:1:");
  }
}
