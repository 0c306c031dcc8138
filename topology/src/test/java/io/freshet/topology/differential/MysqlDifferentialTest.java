package io.freshet.topology.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.SqlCase;
import io.freshet.topology.differential.MysqlTrial.Outcome;
import io.freshet.topology.differential.MysqlTrial.Outcome.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds random queries over random tables against MySQL and MariaDB while the tables change. {@code
 * -Ddifferential.queries=1000 -Ddifferential.seed=7} makes a long run.
 */
class MysqlDifferentialTest {
  private static final int QUERIES = Integer.getInteger("differential.queries", 50);
  private static final long SEED = Long.getLong("differential.seed", 1);
  private static final int QUERIES_IN_A_SCHEMA = 25;
  private static final List<String> COLLATIONS =
      List.of("utf8mb4_general_ci", "latin1_swedish_ci", "utf8mb4_bin", "utf8mb4_unicode_ci");

  @TempDir Path scratch;

  @Test
  void mysqlGivesTheSameAnswers() {
    run(MysqlServer.Flavor.MYSQL, "utf8mb4_0900_ai_ci");
  }

  @Test
  void mariaDbGivesTheSameAnswers() {
    run(MysqlServer.Flavor.MARIADB, "utf8mb4_uca1400_ai_ci");
  }

  private void run(MysqlServer.Flavor flavor, String newestCollation) {
    Random seeds = new Random(SEED);
    List<String> collations = Scope.join(List.of(newestCollation), COLLATIONS);
    Map<Kind, List<String>> found = new EnumMap<>(Kind.class);
    Stream.of(Kind.values()).forEach(kind -> found.put(kind, new ArrayList<>()));
    try (MysqlDatabase database = MysqlServer.shared(flavor).createDatabase();
        MysqlTrial trial = new MysqlTrial(database, scratch)) {
      for (int done = 0; done < QUERIES; done += QUERIES_IN_A_SCHEMA) {
        String collation = collations.get(done / QUERIES_IN_A_SCHEMA % collations.size());
        Choices choices = Choices.random(seeds.nextLong());
        MysqlSchema schema = MysqlSchema.random(choices, collation);
        database.execute(schema.definition());
        List<SqlCase.View> views = new ArrayList<>();
        while (views.size() < Math.min(QUERIES_IN_A_SCHEMA, QUERIES - done)) {
          String query = MysqlQueries.make(choices, schema, flavor == MysqlServer.Flavor.MARIADB);
          views.add(new SqlCase.View("q" + (done + views.size()), query));
        }
        List<Outcome> outcomes =
            trial.run(SqlCase.viewsFile(views), schema.steps(), seeds.nextLong());
        for (int i = 0; i < views.size(); i++) {
          Outcome outcome = outcomes.get(i);
          SqlCase.View view = views.get(i);
          if (outcome.kind() == Kind.WRONG && found.get(Kind.WRONG).isEmpty()) {
            System.out.printf(
                "-- The first fault's tables%n%s-- step%n%s",
                schema.definition(), String.join("-- step\n", schema.steps()));
          }
          found
              .get(outcome.kind())
              .add(
                  "%s\n  %s, %s: %s"
                      .formatted(outcome.detail(), view.name(), collation, view.query()));
        }
      }
    }
    System.out.printf(
        "%s, seed %d, %d queries: %d fast and right, %d right but for failing on a zero date,"
            + " %d open, %d faults, %d not fast, %d without an answer from the source%n",
        flavor,
        SEED,
        QUERIES,
        found.get(Kind.RIGHT).size(),
        found.get(Kind.ZERO_DATE).size(),
        found.get(Kind.OPEN).size(),
        found.get(Kind.WRONG).size(),
        found.get(Kind.NOT_FAST).size(),
        found.get(Kind.UNANSWERED).size());
    for (Kind kind : List.of(Kind.NOT_FAST, Kind.UNANSWERED)) {
      found.get(kind).stream()
          .collect(Collectors.groupingBy(text -> text.split("\n", 2)[0], Collectors.counting()))
          .forEach((reason, count) -> System.out.printf("%6d %s: %s%n", count, kind, reason));
    }
    found.get(Kind.OPEN).forEach(text -> System.out.println("OPEN " + text));
    List<String> faults = found.get(Kind.WRONG);
    assertThat(faults).withFailMessage(() -> String.join("\n", faults)).isEmpty();
    assertThat(found.get(Kind.RIGHT).size()).as("fast and right").isGreaterThan(QUERIES * 3 / 4);
  }
}
