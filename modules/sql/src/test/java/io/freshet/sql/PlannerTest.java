package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.freshet.core.catalog.Column;
import io.freshet.core.error.FreshetException;
import io.freshet.sql.plan.Plan;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlannerTest {
  private static final PlannerBench BENCH = new PlannerBench();

  @BeforeAll
  static void createObjects() {
    BENCH.database.execute(
        """
        CREATE FUNCTION twice(int) RETURNS int RETURN $1 * 2;
        CREATE FUNCTION round(int) RETURNS numeric RETURN 0;
        CREATE FUNCTION half(int, int) RETURNS int RETURN 0;
        CREATE OPERATOR ^ (leftarg = int, rightarg = int, function = half);
        CREATE UNLOGGED TABLE scratch (id int);
        CREATE TABLE derived (id int PRIMARY KEY, next oid GENERATED ALWAYS AS (tableoid) VIRTUAL);
        CREATE VIEW lucky AS SELECT id FROM t WHERE random() < 0.5;
        CREATE VIEW plain AS SELECT id FROM u
        """);
  }

  @AfterAll
  static void close() {
    BENCH.close();
  }

  @Test
  void theTableHasTheSourcesNamesAndTypes() {
    PlannedView view =
        BENCH
            .file("CREATE MATERIALIZED VIEW r.v (k) AS SELECT s, n, count(*) FROM t GROUP BY 1, 2")
            .get(0);
    assertThat(view.table().columns())
        .extracting(Column::name, column -> column.type().sql())
        .containsExactly(
            tuple("k", "character varying(5)"),
            tuple("n", "numeric(8,2)"),
            tuple("count", "bigint"));
    assertThat(view.table().key()).containsExactly(0, 1);
    assertThat(view.tables()).extracting(table -> table.name().name()).containsExactly("t");
  }

  @Test
  void theSameFileGivesAnEqualProgram() {
    String query =
        """
        SELECT s, n, (SELECT max(id) FROM u WHERE t_id > t.n), sum(count(*)) OVER (PARTITION BY n)
        FROM t WHERE at > now() AND id NOT IN (SELECT id FROM u) GROUP BY CUBE (s, n)
        """;
    assertThat(BENCH.plan(query)).isEqualTo(BENCH.plan(query));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0x2", "0o2", "0b1_0", "0000000000002"})
  void aPositionMayBeWrittenInAnyRadix(String two) {
    String query = "SELECT count(*), n FROM t GROUP BY %1$s ORDER BY %1$s LIMIT 1";
    assertThat(BENCH.plan(query.formatted(two))).isEqualTo(BENCH.plan(query.formatted("2")));
  }

  @Test
  void earlierViewsShadowTheSourcesRelationsButNotInsideItsViews() {
    List<PlannedView> views =
        BENCH.file(
            """
            CREATE MATERIALIZED VIEW u AS SELECT s AS label FROM t;
            CREATE MATERIALIZED VIEW report.t AS SELECT label, 1 AS one FROM public.u;
            CREATE MATERIALIZED VIEW a AS SELECT report.t.one, extract(day FROM t2.at) FROM report.t, t t2;
            CREATE MATERIALIZED VIEW b AS WITH x AS (TABLE report.t) SELECT * FROM (u JOIN x USING (label));
            CREATE MATERIALIZED VIEW c AS WITH u AS (SELECT 2 AS two) SELECT two, id FROM u, plain;
            """);
    assertThat(views).allSatisfy(view -> assertThat(view.reasons()).isEmpty());
    assertThat(views)
        .extracting(view -> view.tables().stream().map(table -> table.name().name()).toList())
        .containsExactly(List.of("t"), List.of("t"), List.of("t"), List.of("t"), List.of("u"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT nope FROM t                         | 2:38: column "nope" does not exist
          SELECT '😀' FROM nope                      | 2:47: relation "nope" does not exist
          SELECT id FROM t WHERE                     | 2:48: syntax error at end of input
          SELECT id, FROM t                          | 2:42: syntax error at or near "FROM"
          SELECT s, count(*) FROM t                  | 2:38: column "t.s" must appear in the GROUP BY
          SELECT a FROM r.first WHERE b = 1          | 2:59: column "b" does not exist
          WITH x AS (TABLE r.first) SELECT b FROM x  | 2:64: column "b" does not exist
          SELECT 1 FROM w                            | 2:45: the views form a cycle: w reads w
          SELECT id, id FROM t                       | 2:26: view w has two columns named "id"
          SELECT 1 AS _freshet_hash                  | 2:26: view w has a column "_freshet_hash"
          SELECT FROM t                              | 2:26: view w has no columns
          """)
  void aMistakeIsReportedInTheSourcesWordsAtItsPlace(String query, String message) {
    String file =
        "CREATE MATERIALIZED VIEW r.first AS SELECT 1 AS a;\nCREATE MATERIALIZED VIEW w AS ";
    assertThatThrownBy(() -> BENCH.file(file + query))
        .isInstanceOf(FreshetException.class)
        .hasMessageStartingWith("views.sql:" + message);
  }

  @Test
  void aViewNamesNoMoreColumnsThanItHas() {
    assertThatThrownBy(() -> BENCH.file("CREATE MATERIALIZED VIEW v (a, b) AS SELECT 1"))
        .hasMessageStartingWith("views.sql:1:32: view v names 2 columns, but its query has 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT random()                                          |  8 | random() is volatile
          SELECT id, 1 + extract(day FROM now()) FROM t            | 33 | the current time is used as a value
          SELECT CURRENT_DATE - id FROM t                          |  8 | the current time is used as a value
          SELECT max(now() - at) FROM t                            | 12 | the current time is used as a value
          SELECT twice(id) FROM t                                  |  8 | twice() is a user's
          SELECT round(id) FROM t                                  |  8 | round() is a user's
          SELECT public.twice(id) FROM t                           |  8 | the user's function public.twice()
          SELECT id ^ 2 FROM t                                     | 11 | the operator ^ may be a user's
          SELECT id FROM scratch                                   | 16 | public.scratch is
          SELECT next FROM derived                                 |  8 | column next is not in the source's log
          SELECT * FROM derived                                    |  8 | column next is not in the source's log
          SELECT ctid FROM t                                       |  8 | ctid is not a column
          SELECT t FROM t                                          |  8 | a whole row
          SELECT id FROM lucky                                     | 16 | in the source's view public.lucky, random()
          WITH RECURSIVE r AS (SELECT 1 UNION TABLE r) TABLE r     | 43 | recursion
          SELECT id FROM t TABLESAMPLE SYSTEM (5)                  | 18 | TABLESAMPLE
          SELECT id FROM t LIMIT (SELECT count(*) FROM u)          | 24 | LIMIT is not a constant
          SELECT last_value(n) OVER (ORDER BY id RANGE 1 PRECEDING) FROM t | 8 | last_value() over a RANGE
          SELECT (SELECT sum(c) FROM u) FROM (SELECT 1 AS c) x     | 16 | an aggregate in a subquery
          SELECT x FROM (SELECT n x, n y FROM t) z GROUP BY CUBE (x, y) | 51 | a key that only some
          SELECT * FROM json_to_record('{}') r (a int)             | 38 | a function whose columns
          SELECT corr(id, n) FROM t                                |  8 | Freshet cannot reproduce the function corr
          SELECT (SELECT max(t.id)) FROM t                         | 16 | an aggregate in a subquery
          SELECT generate_series(1, 2) a, generate_series(1, 3) b  | 33 | a select list has several
          """)
  void whatCannotBeKeptIsAReasonAtItsPlace(String query, int column, String text) {
    PlannedView view = BENCH.query(query);
    assertThat(view.program()).isNull();
    assertThat(view.reasons())
        .singleElement()
        .asString()
        .startsWith("line 1, column " + column + ": " + text);
  }

  @Test
  void aUsersRoutineCountsOnlyWhereItCouldBeChosen() {
    assertThat(BENCH.query("SELECT round(n) a, pg_catalog.round(id) b, n ^ 2 FROM t").reasons())
        .isEmpty();
  }

  @Test
  void anExtensionsOperatorsCountOnlyForItsOwnTypes() {
    BENCH.database.execute("CREATE EXTENSION ltree; CREATE TABLE paths (path ltree)");
    assertThat(BENCH.query("SELECT s || 'a' FROM t WHERE s = 'b'").reasons()).isEmpty();
    assertThat(BENCH.query("SELECT path || 'a' FROM paths").reasons())
        .singleElement()
        .asString()
        .contains("the operator || may be");
  }

  @Test
  void allReasonsOfAViewAreGivenInOrderAndSpareOtherViews() {
    List<PlannedView> views =
        BENCH.file(
            """
            CREATE MATERIALIZED VIEW a AS SELECT twice(id) + random() AS x,
              now()
            FROM t WHERE clock_timestamp() > at;
            CREATE MATERIALIZED VIEW b AS SELECT x FROM a;
            CREATE MATERIALIZED VIEW c AS SELECT id FROM derived;
            """);
    assertThat(views.get(0).reasons())
        .extracting(Reason::line, Reason::column)
        .containsExactly(tuple(1, 38), tuple(1, 50), tuple(2, 3), tuple(3, 14));
    assertThat(views.get(0).reasons().get(3).toString()).endsWith("; rewrite: use now()");
    assertThat(views.get(1).reasons())
        .singleElement()
        .asString()
        .contains("view a, which is not fast");
    assertThat(views.get(2).program()).isNotNull();
  }

  private static Stream<Plan> steps(Plan plan) {
    return Stream.concat(Stream.of(plan), plan.inputs().stream().flatMap(PlannerTest::steps));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM t WHERE at > now() - interval '1 day' OR now() - at < interval '1 day'",
        "SELECT id FROM t WHERE extract(epoch FROM now() - at) / 60 < 90",
        "SELECT id FROM t WHERE at > CASE WHEN id = 1 THEN now() ELSE now() - interval '1 day' END",
        "SELECT id FROM t WHERE n > (SELECT avg(id) FROM u)",
        "SELECT id FROM t, (SELECT avg(id) AS mean FROM u) a WHERE n > mean",
        "SELECT id FROM (SELECT min(id), max(id) FROM u) a, t WHERE id BETWEEN min AND max"
      })
  void aMovingBoundIsAThresholdAndNoJoin(String query) {
    assertThat(steps(BENCH.plan(query)))
        .anyMatch(Plan.Threshold.class::isInstance)
        .noneMatch(Plan.Join.class::isInstance);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT (SELECT count(*) FROM u WHERE t_id = t.id) FROM t",
        "SELECT (SELECT id FROM u WHERE t_id = t.id) FROM t",
        "SELECT x.* FROM t, LATERAL (SELECT id FROM u WHERE t_id = t.id ORDER BY id LIMIT 2) x"
      })
  void aCorrelationByEqualityIsOneJoinOnAKey(String query) {
    assertThat(steps(BENCH.plan(query)).filter(Plan.Join.class::isInstance))
        .singleElement()
        .satisfies(join -> assertThat(((Plan.Join) join).keys()).hasSize(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"n DESC, id", "place"})
  void aLeaderboardRanksOnlyItsFirstRows(String order) {
    String query = "SELECT id, rank() OVER (ORDER BY n DESC) AS place FROM t ORDER BY %s LIMIT 10";
    assertThat(steps(BENCH.plan(query.formatted(order))).filter(Plan.Window.class::isInstance))
        .singleElement()
        .satisfies(window -> assertThat(steps(window)).anyMatch(Plan.TopN.class::isInstance));
  }

  @Test
  void comparisonsOfOneValueWithOneBoundShareAThreshold() {
    String query =
        "SELECT sum(n) FILTER (WHERE at > now()), count(*) FILTER (WHERE now() >= at) FROM t";
    assertThat(steps(BENCH.plan(query)).filter(Plan.Threshold.class::isInstance)).hasSize(1);
  }

  @Test
  void aViewOnAViewKeepsItsCollations() {
    List<PlannedView> views =
        BENCH.file(
            """
            CREATE MATERIALIZED VIEW a AS SELECT s COLLATE "en-US-x-icu" FROM t;
            CREATE MATERIALIZED VIEW b AS TABLE a
            """);
    assertThat(views.get(1).table().columns()).isEqualTo(views.get(0).table().columns());
  }

  @Test
  void notInJoinsAllRowsOnlyToSingleOnes() {
    Plan plan = BENCH.plan("SELECT id FROM u WHERE t_id NOT IN (SELECT n FROM t)");
    assertThat(steps(plan).filter(step -> step instanceof Plan.Join join && join.keys().isEmpty()))
        .isNotEmpty()
        .allSatisfy(
            join ->
                assertThat(steps(join.inputs().get(1))).anyMatch(Plan.Aggregate.class::isInstance));
  }
}
