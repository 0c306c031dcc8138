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
  @ValueSource(strings = {"SELECT 1 /*!80000 + 1 */", "SELECT 1 INTO @a", "SELECT 'a\\'"})
  void aQueryThatIsNoPlainSelectIsAnError(String query) {
    assertThatThrownBy(() -> ViewsFile.ofQuery(query, Dialect.MYSQL))
        .isInstanceOf(FreshetException.class)
        .hasMessageStartingWith("query:1:");
  }
}
