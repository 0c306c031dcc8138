package io.freshet.topology.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.Source;
import io.freshet.sql.Planner;
import io.freshet.sql.file.ViewsFile;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import io.freshet.topology.differential.Queries.Query;
import io.freshet.topology.differential.Trial.Verdict;
import io.freshet.topology.differential.Trial.Verdict.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Holds random queries over random tables against PostgreSQL while the tables change. A fault is
 * shrunk and printed in the format of the SQL cases.
 *
 * <p>{@code -Ddifferential.queries=5000 -Ddifferential.seed=7} makes a long run, and {@code
 * -Ddifferential.shrink=10} shrinks more of its faults than the first three.
 */
class DifferentialTest {
  private static final int QUERIES = Integer.getInteger("differential.queries", 100);
  private static final long SEED = Long.getLong("differential.seed", 1);
  private static final int SHRUNK = Integer.getInteger("differential.shrink", 3);
  private static final int QUERIES_IN_A_SCHEMA = 90;
  private static final String BINARY = "LOCALE 'C'";
  private static final List<String> LINGUISTIC =
      List.of("LOCALE 'en_US.UTF-8'", "LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'en-US'");

  private final List<Verdict> verdicts = new ArrayList<>();
  private final List<String> faults = new ArrayList<>();

  @Test
  void randomQueriesEqualTheSourcesAnswer() {
    Random seeds = new Random(SEED);
    List<String> locales =
        List.of(
            BINARY,
            LINGUISTIC.stream().filter(DifferentialTest::isUsable).findFirst().orElse(BINARY));
    System.out.println("Half of the queries each under " + locales);
    for (int i = 0; i < locales.size(); i++) {
      try (TestDatabase database = PostgresServer.shared().createDatabase(locales.get(i));
          Source source = open(database)) {
        database.execute("SET jit = off");
        int goal = QUERIES * (i + 1) / locales.size();
        while (verdicts.size() < goal) {
          Schema schema = Schema.random(Choices.random(seeds.nextLong()));
          Trial trial = new Trial(database, source.catalog(), schema, seeds.nextLong());
          List<Query> queries =
              IntStream.range(0, QUERIES_IN_A_SCHEMA)
                  .mapToObj(n -> Queries.make("q" + n, schema, Choices.random(seeds.nextLong())))
                  .toList();
          run(trial, trial.telling(queries).stream().limit(goal - verdicts.size()).toList());
        }
      }
    }
    System.out.println(summary());
    assertThat(faults).withFailMessage(() -> String.join("\n", faults)).isEmpty();
    assertThat(count(Kind.RIGHT)).as("fast").isGreaterThan(QUERIES * 9L / 10);
  }

  private void run(Trial trial, List<Query> queries) {
    List<Verdict> found = trial.run(queries);
    verdicts.addAll(found);
    for (int i = 0; i < queries.size(); i++) {
      Verdict verdict = found.get(i);
      if (verdict.isFault()) {
        faults.add(
            faults.size() < SHRUNK
                ? Shrinker.shrink(trial, queries.get(i), verdict)
                : "-- " + verdict.detail() + "\n" + queries.get(i).text());
      }
    }
  }

  private String summary() {
    return "Seed %d, %d queries: %d fast and right, %d faults, %d not fast, %d without an answer from the source%s%s"
        .formatted(
            SEED,
            verdicts.size(),
            count(Kind.RIGHT),
            faults.size(),
            count(Kind.NOT_FAST),
            count(Kind.UNANSWERED),
            commonest(Kind.NOT_FAST, "not fast"),
            commonest(Kind.UNANSWERED, "no answer"));
  }

  private long count(Kind kind) {
    return verdicts.stream().filter(verdict -> verdict.kind() == kind).count();
  }

  /** Groups verdicts by the first line of their detail, and shows one of each in full. */
  private String commonest(Kind kind, String label) {
    Map<String, List<String>> groups =
        verdicts.stream()
            .filter(verdict -> verdict.kind() == kind)
            .map(Verdict::detail)
            .collect(Collectors.groupingBy(detail -> detail.split("\n", 2)[0]));
    return groups.values().stream()
        .sorted(Comparator.comparingInt(group -> -group.size()))
        .limit(12)
        .map(
            group ->
                "\n%6d %s: %s".formatted(group.size(), label, group.get(0).replace("\n", "; ")))
        .collect(Collectors.joining());
  }

  /** Whether the server has a locale, and this host sorts by it as the server does. */
  private static boolean isUsable(String locale) {
    try (TestDatabase database = PostgresServer.shared().createDatabase(locale);
        Source source = open(database)) {
      ViewsFile least = ViewsFile.ofQuery("SELECT min(t) FROM (VALUES ('a'), ('B')) v(t)");
      return new Planner(source.catalog()).plan(least).get(0).program() != null;
    } catch (IllegalStateException unknownLocale) {
      return false;
    }
  }

  private static Source open(TestDatabase database) {
    DatabaseUrl url = new DatabaseUrl(database.url());
    return Connector.serving(url).openSource(url, "differential");
  }
}
