package io.freshet.sql;

import static io.freshet.sql.PlannerBench.views;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.Method;
import io.freshet.core.refresh.Timing;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RefreshTest {
  private static final PlannerBench BENCH = new PlannerBench();

  @BeforeAll
  static void createObjects() {
    BENCH.database.execute(
        """
        CREATE FUNCTION rows_of_u() RETURNS bigint LANGUAGE plpgsql STABLE
          AS 'BEGIN RETURN (SELECT count(*) FROM u); END';
        CREATE FUNCTION twice(int) RETURNS int IMMUTABLE RETURN $1 * 2;
        CREATE UNLOGGED TABLE scratch (id int);
        CREATE VIEW plain AS SELECT id FROM u;
        CREATE VIEW counted AS SELECT rows_of_u() FROM plain
        """);
  }

  @AfterAll
  static void close() {
    BENCH.close();
  }

  private static String group(PlannedView view) {
    return view.group().name() + " " + view.group().method() + " " + view.group().timing();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
                                          | id       | default FAST ON COMMIT
          REFRESH FORCE ON COMMIT         | id       | default FAST ON COMMIT
          REFRESH IN GROUP default        | id       | default FAST ON COMMIT
          REFRESH IN GROUP g              | id       | g FAST ON COMMIT
          REFRESH FAST ON DEMAND          | id       | s.v FAST ON DEMAND
          REFRESH COMPLETE                | id       | s.v COMPLETE ON CHANGE MIN '3 minutes' MAX '30 minutes'
                                          | random() | s.v COMPLETE ON CHANGE MIN '3 minutes' MAX '30 minutes'
          REFRESH ON COMMIT IN GROUP g    | random() | g COMPLETE ON CHANGE MIN '3 minutes' MAX '30 minutes'
          REFRESH EVERY '5 minutes'       | random() | s.v COMPLETE EVERY '5 minutes'
          REFRESH ON CHANGE MIN '1h'      | id       | s.v FAST ON CHANGE MIN '1 hour' MAX '1 hour'
          REFRESH ON CHANGE MAX '1 min'   | id       | s.v FAST ON CHANGE MIN '1 minute' MAX '1 minute'
          """)
  void aViewGetsItsMethodTimingAndGroup(String clause, String value, String group) {
    PlannedView view =
        BENCH
            .file("VIEW s.v %s AS SELECT %s FROM t".formatted(clause == null ? "" : clause, value))
            .get(0);
    assertThat(group(view)).isEqualTo(group);
    assertThat(view.program() == null).isEqualTo(view.group().method() == Method.COMPLETE);
    assertThat(view.tables().isEmpty()).isEqualTo(view.program() == null);
    assertThat(view.reasons().isEmpty()).isEqualTo(value.equals("id"));
    assertThat(view.table().key()).isEqualTo(value.equals("id") ? List.of(0) : List.of());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'5 minutes'",
        "'1h'",
        "'90 s'",
        "'1 day'",
        "'00:05:00'",
        "'5:30'",
        "'1h 30m'",
        "'1h30m'",
        "'1.5 Days'",
        "'2 weeks 1 day'",
        "'100ms'",
        "'90'",
        "'1 02:03:04.5'",
        "'1 day 02:00'",
        "'@ 3 mins'",
        "'PT5M'",
        "'P1DT2H'",
        "'.5 sec'",
        "'5' MINUTE",
        "' 1 hr, 2 secs '",
        "'366 d'"
      })
  void anIntervalIsAsLongAsOnTheSource(String interval) {
    String millis =
        BENCH.database.value("SELECT (1000 * extract(epoch FROM INTERVAL " + interval + "))::int8");
    for (String keyword : List.of("", "INTERVAL ")) {
      PlannedView view =
          BENCH.file("VIEW v REFRESH EVERY " + keyword + interval + " AS TABLE u").get(0);
      assertThat(view.group().timing().maxMillis()).asString().isEqualTo(millis);
    }
  }

  @Test
  void aPrebuiltTableAndKeptDeltasReachTheTable() {
    PlannedView view =
        BENCH.file("VIEW v ON PREBUILT TABLE KEEP DELTAS FOR '1 min' AS TABLE u").get(0);
    assertThat(view.table().prebuilt()).isTrue();
    assertThat(view.table().keepDeltasMillis()).isEqualTo(60_000);
  }

  @Test
  void aLaterViewMakesItsGroupCompleteAndSoTheGroupsOfItsReaders() {
    List<PlannedView> views =
        BENCH.file(
            """
            VIEW a REFRESH IN GROUP h AS TABLE u;
            VIEW b REFRESH IN GROUP g AS TABLE u;
            VIEW c REFRESH ON DEMAND IN GROUP h AS TABLE b;
            VIEW d REFRESH EVERY '1h' IN GROUP g AS SELECT random();
            VIEW e AS TABLE u
            """);
    assertThat(views)
        .map(RefreshTest::group)
        .containsExactly(
            "h COMPLETE ON DEMAND",
            "g COMPLETE EVERY '1 hour'",
            "h COMPLETE ON DEMAND",
            "g COMPLETE EVERY '1 hour'",
            "default FAST ON COMMIT");
    assertThat(views.get(0).reasons()).isEmpty();
    assertThat(views.get(0).warnings())
        .containsExactly("it could be fast, but its group h holds the complete view c");
    assertThat(views.get(2).reasons())
        .map(Reason::toString)
        .containsExactly("line 3, column 66: it reads the view b, which is not fast");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          VIEW v REFRESH FAST AS SELECT random()                                    | is declared FAST
          VIEW a REFRESH COMPLETE AS TABLE u; VIEW v REFRESH FAST AS TABLE a        | reads the view a
          VIEW v REFRESH IN GROUP default AS SELECT random()                        | FAST group default
          VIEW v KEEP DELTAS FOR '1d' AS SELECT random()                            | has KEEP DELTAS
          VIEW a REFRESH FAST IN GROUP g AS TABLE u; VIEW v REFRESH FORCE IN GROUP g AS SELECT random() | FAST group g
          VIEW a REFRESH IN GROUP g AS SELECT random(); VIEW v REFRESH IN GROUP g KEEP DELTAS FOR '1d' AS TABLE u | the complete view a
          """)
  void aViewThatMustBeFastAndIsNotIsRefusedButExplained(String file, String words) {
    assertThatThrownBy(() -> BENCH.file(file))
        .isInstanceOfSatisfying(
            FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.NOT_FAST))
        .hasMessageMatching("(?s)views.sql:1:\\d+: view v .*")
        .hasMessageContaining(words);
    Planner planner = BENCH.planner();
    for (List<PlannedView> views :
        List.of(planner.explain(views(file)), planner.planDespiteErrors(views(file)))) {
      PlannedView view = views.get(views.size() - 1);
      assertThat(view.program()).isNull();
      assertThat(view.error()).contains(words);
      assertThat(views.subList(0, views.size() - 1)).allMatch(other -> other.error() == null);
    }
  }

  @Test
  void despiteErrorsOnlyAWrongViewAndItsReadersHaveOne() {
    List<PlannedView> views =
        BENCH
            .planner()
            .planDespiteErrors(
                views(
                    """
                    VIEW a REFRESH ON DEMAND IN GROUP g AS TABLE gone;
                    VIEW b REFRESH IN GROUP g AS TABLE u;
                    VIEW c AS TABLE a;
                    VIEW d REFRESH COMPLETE ON CHANGE OF gone AS TABLE u;
                    VIEW e REFRESH FAST AS SELECT random();
                    VIEW f AS TABLE e
                    """));
    assertThat(views)
        .map(view -> view.error() == null && view.program() != null)
        .containsExactly(false, true, false, false, false, false);
    assertThat(views.get(0).error()).contains("views.sql:1:", "\"gone\" does not exist");
    assertThat(views.get(0).group())
        .isEqualTo(views.get(1).group())
        .isEqualTo(new Group("g", Method.FAST, Timing.ON_DEMAND));
    assertThat(views.get(2).error()).contains("reads the view a");
    assertThat(views.get(2).group()).isEqualTo(Group.DEFAULT);
    assertThat(views.get(3).error()).contains("gone");
    assertThat(views.get(3).group().method()).isEqualTo(Method.COMPLETE);
    assertThat(views.get(5).error()).contains("reads the view e");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ON CHANGE AS TABLE plain                        | u   |
          ON DEMAND AS SELECT random() FROM t             |     |
          COMPLETE AS SELECT twice(n) FROM first, plain   | t u |
          ON CHANGE OF t AS TABLE u                       | t   |
          ON CHANGE OF first, public.plain, t AS TABLE counted | t u |
          AS SELECT t.id FROM t, scratch                  | t   | public.scratch is not watched: it is an unlogged table
          AS TABLE counted                                | u   | the tables that rows_of_u() may read are not watched
          AS SELECT random()                              |     | it watches no table
          """)
  void theWatchedTablesAreThoseReadOrNamed(String rest, String tables, String warning) {
    PlannedView view =
        BENCH.file("VIEW first (n) AS SELECT id FROM t; VIEW v REFRESH " + rest).get(1);
    assertThat(view.watched().stream().map(t -> t.name().name()).collect(Collectors.joining(" ")))
        .isEqualTo(tables == null ? "" : tables);
    assertThat(view.warnings())
        .hasSize(warning == null ? 0 : 1)
        .allMatch(line -> line.startsWith(warning));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          nope    | ON CHANGE OF names nope, which is no table or view
          scratch | scratch cannot be watched: it is an unlogged table
          first   | first has no table whose changes can be captured
          last    | view v reads the view last, which is defined later, on line 3
          """)
  void whatCannotBeWatchedIsAnErrorAtItsPlace(String name, String message) {
    String file =
        "VIEW first AS SELECT 1;\nVIEW v REFRESH ON CHANGE OF t, %s AS TABLE u;\nVIEW last AS TABLE u";
    assertThatThrownBy(() -> BENCH.file(file.formatted(name)))
        .hasMessage("views.sql:2:52: " + message);
  }

  @Test
  void aCompleteViewTellsThePlainViewsBehindIt() {
    assertThat(BENCH.file("VIEW a AS TABLE counted; VIEW b AS TABLE a").get(1).plainViews())
        .map(plain -> plain.name().name())
        .containsExactly("counted", "plain");
  }
}
