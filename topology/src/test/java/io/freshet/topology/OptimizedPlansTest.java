package io.freshet.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.Source;
import io.freshet.sql.bind.BoundView;
import io.freshet.sql.bind.Operations;
import io.freshet.sql.bind.ViewBinder;
import io.freshet.sql.explain.PlanText;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.optimize.NonNullColumns;
import io.freshet.sql.optimize.Optimizer;
import io.freshet.sql.optimize.UniqueKeys;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import io.freshet.testing.Oracle;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.SqlCase;
import io.freshet.testing.TestDatabase;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds random nests of joins, groups, subqueries and rankings against PostgreSQL, both as bound
 * and as optimized. {@code -Doptimizer.seeds=N} runs more of them.
 */
class OptimizedPlansTest {
  private static final int QUERIES = 40;
  private static final List<String> COLUMNS = List.of("p", "q", "r");

  private Random random = new Random(0);
  private int aliases;

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("optimizer.seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void optimizingKeepsTheRowsAndClaimsOnlyTrueKeys(int seed) {
    random = new Random(seed);
    try (TestDatabase database = PostgresServer.shared().createDatabase();
        Source source = open(database)) {
      database.execute(
          """
          CREATE TABLE a (p int PRIMARY KEY, q int NOT NULL, r int);
          CREATE TABLE b (p int, q int, r int, PRIMARY KEY (p, q));
          CREATE TABLE c (p int, q int, r int);
          SET jit = off
          """);
      LocalPipeline pipeline = new LocalPipeline(database, 1, 200_000, seed);
      Map<SqlCase.View, Plan> plans = new LinkedHashMap<>();
      Operations operations = Operations.of(source.catalog());
      for (int i = 0; i < QUERIES; i++) {
        SqlCase.View view = new SqlCase.View("v" + i, query(2 + random.nextInt(5)));
        BoundView bound =
            ViewBinder.bind(
                operations,
                ViewsFile.ofQuery(view.query()).views().get(0),
                source.catalog().describe(view.query()),
                List.of());
        assertThat(bound.refusals()).as(view.query()).isEmpty();
        Plan optimized = Optimizer.optimize(bound.plan());
        assertThat(optimized.types()).isEqualTo(bound.plan().types());
        plans.put(view, optimized);
        pipeline.add("bound " + view.name(), new Program(bound.plan(), "UTC"), bound.tables());
        pipeline.add(view.name(), new Program(optimized, "UTC"), bound.tables());
      }
      try (Oracle oracle = new Oracle(database, List.copyOf(plans.keySet()))) {
        for (int round = 0; round < 4; round++) {
          change(database);
          pipeline.catchUp();
          plans.forEach((view, plan) -> compare(pipeline, oracle, view, plan));
        }
      }
    }
  }

  private static Source open(TestDatabase database) {
    DatabaseUrl url = new DatabaseUrl(database.url());
    return Connector.serving(url).openSource(url, "optimizer");
  }

  private static void compare(LocalPipeline pipeline, Oracle oracle, SqlCase.View view, Plan plan) {
    String text = view.query() + "\n" + String.join("\n", PlanText.plan(plan)) + "\n";
    for (String name : List.of("bound " + view.name(), view.name())) {
      assertThat(pipeline.error(name)).as("%s: %s", name, text).isEmpty();
      assertThat(oracle.difference(view, pipeline.rows(name))).as("%s: %s", name, text).isEmpty();
    }
    List<List<@Nullable String>> rows = pipeline.rows(view.name());
    List<Integer> key = UniqueKeys.of(plan);
    if (!key.isEmpty()) {
      assertThat(rows.stream().map(row -> key.stream().map(row::get).toList()))
          .as("key %s of %s", key, text)
          .doesNotHaveDuplicates();
    }
    for (int column : NonNullColumns.of(plan)) {
      assertThat(rows)
          .as("column %d of %s", column, text)
          .noneMatch(row -> row.get(column) == null);
    }
  }

  private void change(TestDatabase database) {
    for (String table : List.of("a", "b", "c")) {
      database.execute("DELETE FROM %s WHERE %s".formatted(table, test(List.of(table))));
      for (int i = 0; i < 4; i++) {
        database.execute(
            "INSERT INTO %s VALUES (%s, %s, %s) ON CONFLICT DO NOTHING"
                .formatted(table, datum(table.equals("c")), datum(table.equals("c")), datum(true)));
      }
    }
  }

  private String datum(boolean nullable) {
    return nullable && random.nextInt(4) == 0 ? "NULL" : String.valueOf(random.nextInt(4));
  }

  /**
   * A query with the integer columns p, q and r, of about so many steps, that leaves no tie open.
   */
  private String query(int steps) {
    if (steps <= 0) {
      return "SELECT p, q, r FROM " + pick("a", "b", "c");
    }
    String t = alias();
    String u = alias();
    int half = (steps - 1) / 2;
    List<String> own = List.of(t);
    List<String> both = List.of(t, u);
    return switch (random.nextInt(16)) {
      case 0, 1 -> select(own, from(steps - 1, t));
      case 2, 3 -> select(both, from(half, t) + join(from(half, u), own, u));
      case 4 -> {
        String v = alias();
        yield select(
            List.of(t, u, v), from(half, t) + join(from(0, u), own, u) + join(from(0, v), both, v));
      }
      case 5 ->
          "SELECT %s, %s::int AS r FROM %s"
              .formatted(
                  pick("p, q", "q AS p, p AS q", "p, min(r) AS q"),
                  pick("count(*)", "max(r)", "sum(r) FILTER (WHERE q > 0)"),
                  from(steps - 1, t) + " GROUP BY %1$s.p, %1$s.q".formatted(t));
      case 6 ->
          "(%s) %s (%s)".formatted(query(half), pick("UNION ALL", "UNION", "EXCEPT"), query(half));
      case 7, 8 -> "SELECT * FROM %s WHERE %s".formatted(from(half, t), subquery(half, t, u));
      case 9 ->
          """
          SELECT p, q, n::int AS r
          FROM (SELECT *, %s OVER (PARTITION BY p ORDER BY q DESC) AS n FROM %s) AS %s WHERE n %s"""
              .formatted(
                  pick("row_number()", "rank()", "dense_rank()", "count(*)"),
                  from(steps - 1, t),
                  u,
                  pick("<= 2", "= 1", "< 3 AND q > 0", "IN (1, 3)", "> 1", "<= 1 AND p = 1"));
      case 10 ->
          pick(
                  "SELECT DISTINCT ON (p) * FROM %s ORDER BY p, q, r",
                  "SELECT * FROM %s ORDER BY q, r, p LIMIT 3 OFFSET 1")
              .formatted(from(steps - 1, t));
      case 11 -> {
        String shared = alias();
        yield "WITH %s AS (%s) %s"
            .formatted(
                shared,
                query(half),
                select(both, shared + " " + t + join(shared + " " + u, own, u)));
      }
      case 12 -> {
        String v = alias();
        String step =
            pick(
                ", unnest(ARRAY[%s, %s]) AS %s (p)".formatted(value(own), value(own), v),
                " LEFT JOIN %s ON %s".formatted(from(0, v), link(List.of(pick(t, u)), v)));
        yield "SELECT %1$s.p, %2$s.q, %3$s.p AS r FROM %4$s CROSS JOIN %5$s%6$s WHERE %7$s"
            .formatted(
                t,
                u,
                v,
                from(half, t),
                from(half, u),
                step,
                "coalesce(" + v + ".p, 1) = " + column(both));
      }
      case 13 -> {
        String v = alias();
        yield "SELECT %s.p, %s.q, %s AS r FROM %s, %s WHERE EXISTS (SELECT FROM %s WHERE %s AND %s)"
            .formatted(
                t,
                u,
                value(both),
                from(half, t),
                from(0, u),
                from(half, v),
                link(own, v),
                link(List.of(pick(t, u, u)), v));
      }
      case 14 -> {
        String on =
            pick("%1$s.p = ANY (%2$s.members)", "%2$s.q = ANY (%1$s.members)").formatted(t, u);
        String sides =
            "(SELECT *, CASE WHEN p > 0 THEN ARRAY[p, q, r] END AS members FROM %s) AS %s";
        String left = sides.formatted(from(half, alias()), t);
        String right = sides.formatted(from(half, alias()), u);
        yield pick(
            select(both, left + pick(" JOIN ", " LEFT JOIN ") + right + " ON " + on),
            "SELECT p, q, EXISTS (SELECT FROM %s WHERE %s)::int AS r FROM %s"
                .formatted(right, on, left));
      }
      default ->
          "SELECT p, q, (SELECT %s::int FROM %s WHERE %s) AS r FROM %s"
              .formatted(pick("count(*)", "max(r)"), from(half, u), link(own, u), from(half, t));
    };
  }

  private String from(int steps, String alias) {
    return "(" + query(steps) + ") AS " + alias;
  }

  private String select(List<String> tables, String from) {
    return "SELECT %s AS p, %s AS q, %s AS r FROM %s WHERE %s"
        .formatted(value(tables), value(tables), value(tables), from, condition(tables));
  }

  private String join(String right, List<String> earlier, String alias) {
    String kind = pick("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "CROSS");
    if (kind.equals("CROSS")) {
      return " CROSS JOIN " + right;
    }
    String key = column(earlier) + " = " + column(List.of(alias));
    String on = kind.equals("FULL") ? key : link(earlier, alias);
    return " " + kind + " JOIN " + right + " ON " + on;
  }

  private String subquery(int steps, String outer, String inner) {
    String rows = from(steps, inner) + " WHERE ";
    String test =
        random.nextBoolean()
            ? "%sEXISTS (SELECT FROM %s%s)"
                .formatted(pick("", "NOT "), rows, link(List.of(outer), inner))
            : "%s %sIN (SELECT q FROM %s%s)"
                .formatted(column(List.of(outer)), pick("", "NOT "), rows, test(List.of(inner)));
    return test + pick("", "", " OR " + test(List.of(outer)), " AND " + test(List.of(outer)));
  }

  private String link(List<String> earlier, String alias) {
    List<String> all = Stream.concat(earlier.stream(), Stream.of(alias)).toList();
    String link =
        value(earlier)
            + pick(" = ", " = ", " = ", " IS NOT DISTINCT FROM ", " < ")
            + value(List.of(alias));
    return pick(
        link,
        link + " AND " + test(all),
        "((%1$s AND %2$s) OR (%3$s AND %1$s))".formatted(link, test(all), test(all)));
  }

  private String condition(List<String> tables) {
    return pick(
        "true",
        test(tables),
        test(tables),
        "(%s AND %s) OR (%s AND %s)"
            .formatted(test(tables), test(tables), test(tables), test(tables)),
        "NOT (%s OR %s)".formatted(test(tables), test(tables)));
  }

  private String test(List<String> tables) {
    String column = column(tables);
    return pick(
        column + " > 0",
        column + " <> 2",
        column + " IS NULL",
        column + " IS NOT NULL",
        column + " IN (0, 1, 3)",
        column + " = " + value(tables),
        value(tables) + " <= " + value(tables),
        "(%1$s <> 0 AND 6 / %1$s > 2)".formatted(column));
  }

  private String value(List<String> tables) {
    String column = column(tables);
    return pick(column, column, column, column, column + " + 1", "coalesce(" + column + ", 1)");
  }

  private String column(List<String> tables) {
    return tables.get(random.nextInt(tables.size())) + "." + COLUMNS.get(random.nextInt(3));
  }

  private String alias() {
    return "t" + aliases++;
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
