package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Column;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceQueryTest {
  private static final PlannerBench BENCH = new PlannerBench();
  private static final String EARLIER =
      """
      CREATE MATERIALIZED VIEW a (k) AS SELECT id, t_id FROM u WHERE id < 4 -- few
      ;
      CREATE MATERIALIZED VIEW r."B b" AS WITH x AS (TABLE a) SELECT k + 1 AS k FROM x;
      """;

  /** The earlier views' tables are there, as when the source is the target, but hold no rows. */
  @BeforeAll
  static void createObjects() {
    BENCH.database.execute(
        """
        INSERT INTO u SELECT n, n % 2 FROM generate_series(1, 6) n;
        CREATE FUNCTION next(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN n + 1; END';
        CREATE SCHEMA r;
        CREATE TABLE a (k int, t_id int);
        CREATE TABLE r."B b" (k int)
        """);
  }

  @AfterAll
  static void close() {
    BENCH.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "v AS TABLE a",
        "v AS VALUES (1, 'a;') -- the end",
        "v (x) AS SELECT 1 AS n, 2 AS n /* twice */",
        "v AS (SELECT next(k) FROM a ORDER BY 1 DESC) LIMIT 2",
        "v AS SELECT a.k, r.\"B b\".k AS j FROM public.a JOIN r.\"B b\" ON public.a.k = r.\"B b\".k",
        "v AS SELECT x.k FROM ONLY a x, ONLY (a), a * y, (a z CROSS JOIN r.\"B b\" b)",
        "v AS WITH a AS (SELECT k * 2 AS k FROM a), b AS MATERIALIZED (TABLE a) SELECT b.k FROM b, public.a",
        "v AS WITH RECURSIVE b AS (TABLE a), a (k) AS (SELECT min(k) FROM public.a UNION SELECT k + 1 FROM a WHERE k < 9) TABLE b",
        "v AS WITH RECURSIVE c (k, j) AS (SELECT k, 1 FROM a UNION ALL SELECT k, j FROM c) CYCLE k, j SET s USING p, u AS (TABLE a) SELECT c.k FROM c, u",
        "v AS SELECT * FROM (WITH a AS (SELECT 9 AS one) TABLE a) c, a",
        "v AS SELECT k IS DISTINCT FROM a AS d, substring('abc' FROM a) FROM a, (VALUES (1), (2)) n (a) ORDER BY k, a",
        "v AS SELECT 1 AS distinct FROM a UNION ALL TABLE ONLY r.\"B b\"",
        "v AS SELECT (SELECT max(k) FROM a), ARRAY[(TABLE r.\"B b\" ORDER BY 1 LIMIT 1)], to_json(a)::text FROM a",
        "v AS SELECT k, n FROM ROWS FROM (generate_series(1, 2), unnest('{1}'::int[])) s (n), a, LATERAL (SELECT FROM a i WHERE i.k = a.k) l",
        "v AS SELECT xmlelement(NAME e, k)::text, 'a'\n'b' AS ab, 1 -/**/- 1 AS two, '{}'::jsonb ? 'a' AS has FROM a"
      })
  void theQueryGivesTheRowsOfTheSourcesOwnMaterializedView(String view) {
    String file = EARLIER + "CREATE MATERIALIZED VIEW " + view + "\n";
    PlannedView planned = BENCH.file(file).get(2);
    String rows = "SELECT to_json(whole)::text FROM (%s) whole ORDER BY 1";
    BENCH.database.execute("BEGIN; DROP TABLE a, r.\"B b\";" + file);
    List<List<String>> expected;
    try {
      expected = BENCH.database.rows(rows.formatted("TABLE v"));
    } finally {
      BENCH.database.execute("ROLLBACK");
    }
    assertThat(BENCH.database.rows(rows.formatted(planned.query())))
        .isNotEmpty()
        .isEqualTo(expected);
  }

  @Test
  void aViewReadsOnlyTheEarlierViewsThatItNames() {
    List<PlannedView> views =
        BENCH.file(
            EARLIER + "VIEW c AS WITH a AS (TABLE r.\"B b\") SELECT a.k AS a FROM a, a again");
    assertThat(views.get(2).query()).contains("(TABLE _freshet_view_2)", "FROM a, a again");
  }

  @Test
  void theQueryIsTheSameWhateverTheLayoutAndTheOtherViews() {
    assertThat(
            BENCH
                .file("VIEW z AS TABLE t;" + EARLIER + "VIEW c AS TABLE /* all */\r\n a")
                .get(3)
                .query())
        .isEqualTo(BENCH.file(EARLIER + "VIEW c AS TABLE a").get(2).query());
  }

  @Test
  void aStarKeepsItsColumnsWhenTheTableGainsOne() {
    BENCH.database.execute("CREATE TABLE grows AS SELECT 1 AS id");
    PlannedView view = BENCH.query("SELECT *, 2 AS two FROM grows");
    BENCH.database.execute("ALTER TABLE grows ADD more int");
    assertThat(view.table().columns()).map(Column::name).containsExactly("id", "two");
    assertThat(BENCH.database.rows(view.query())).containsExactly(List.of("1", "2"));
  }

  @Test
  void viewsMayHaveTheNamesOfTheTablesThatTheyRead() {
    List<PlannedView> views =
        BENCH.file(
            """
            VIEW every AS SELECT id FROM u;
            VIEW u AS SELECT id FROM u WHERE id > 4;
            VIEW c AS SELECT (SELECT count(*) FROM every) AS n, count(*) FROM u
            """);
    assertThat(BENCH.database.rows(views.get(2).query())).containsExactly(List.of("6", "2"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          VIEW x AS TABLE y; VIEW y AS TABLE u                    | 1:37: view x reads the view y, which is defined later
          VIEW x AS TABLE y; VIEW y AS TABLE z; VIEW z AS TABLE x | 1:37: the views form a cycle: x reads y, which reads z, which reads x
          VIEW x AS TABLE a; VIEW a ON PREBUILT TABLE AS TABLE u  | 1:37: view x reads the view a, which is defined later
          VIEW r.u AS TABLE u; VIEW x AS SELECT (SELECT r.u.id FROM u LIMIT 1) FROM r.u | 1:87: the query uses the name "u" for
          """)
  void aNameThatWouldMeanTheWrongRowsIsAnError(String file, String message) {
    assertThatThrownBy(() -> BENCH.file(file)).hasMessageStartingWith("views.sql:" + message);
  }

  @Test
  void aViewsTableInTheSourceIsNeverReadInPlaceOfTheView() {
    BENCH.database.execute(
        """
        CREATE TABLE kept (id int);
        CREATE SCHEMA _freshet;
        CREATE TABLE _freshet.tables AS SELECT 'kept'::regclass AS relation
        """);
    assertThatThrownBy(() -> BENCH.file("VIEW x AS TABLE kept; VIEW kept AS TABLE u"))
        .hasMessageContaining("defined later");
    assertThatThrownBy(() -> BENCH.file("VIEW kept AS TABLE kept")).hasMessageContaining("cycle");
  }
}
