package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.json.Json;
import io.freshet.core.refresh.Method;
import io.freshet.sql.plan.Program;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LimitsTest {
  private static final PlannerBench BENCH = new PlannerBench();

  @AfterAll
  static void close() {
    BENCH.close();
  }

  private static String joined(int count, String separator, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(separator));
  }

  private static String chain(int count, String body) {
    return "WITH c0 AS (SELECT id FROM t), "
        + joined(count, ", ", i -> "c" + (i + 1) + " AS (" + body.replace("?", "c" + i) + ")")
        + " TABLE c"
        + count;
  }

  static Stream<String> tooLarge() {
    return Stream.of(
        "SELECT " + "(".repeat(5_000) + "1" + ")".repeat(5_000),
        "SELECT " + "NOT ".repeat(1_000) + "true",
        "SELECT 1" + " + 1".repeat(1_000),
        "SELECT " + "CASE WHEN true THEN ".repeat(500) + "1" + " END".repeat(500),
        "SELECT " + "(".repeat(16) + "id" + " BETWEEN 0 AND 1)::int".repeat(16) + " FROM t",
        "SELECT 1 FROM " + joined(3_000, ", ", i -> "u u" + i),
        "SELECT 1 FROM t WHERE "
            + joined(5_000, " OR ", i -> "id + " + i + " > (SELECT id FROM u)"),
        "SELECT 1 FROM t GROUP BY CUBE (" + joined(10, ", ", i -> "id + " + i) + ")",
        chain(40, "SELECT a.id FROM ? a JOIN ? b USING (id)"),
        chain(1_000, "TABLE ?"));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("tooLarge")
  void aQueryPastALimitIsCompleteWithThatLimitAsItsReason(String query) {
    PlannedView view = BENCH.query(query);
    assertThat(view.group().method()).isEqualTo(Method.COMPLETE);
    assertThat(view.reasons()).singleElement().asString().containsPattern("more than \\d+");
  }

  @Test
  void aStatementPastTheTokenLimitIsRefused() {
    assertThatThrownBy(() -> BENCH.query("SELECT id IN (1" + ", 1".repeat(60_000) + ") FROM t"))
        .isInstanceOfSatisfying(
            FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED))
        .hasMessage("query:1:1: the statement has more than 100000 tokens");
  }

  @Test
  void aStatementThatWouldExhaustTheSourceNeverReachesIt() {
    String nested = "(".repeat(40) + "id" + " BETWEEN 0 AND 1)::int".repeat(40);
    assertThatThrownBy(() -> BENCH.query("SELECT " + nested + " FROM t"))
        .isInstanceOfSatisfying(
            FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED))
        .hasMessageContaining("more than 16 deep");
  }

  @Test
  void aLimitRefusesAViewThatMustBeFast() {
    assertThatThrownBy(() -> BENCH.file("VIEW v REFRESH FAST AS SELECT 1" + " + 1".repeat(1_000)))
        .isInstanceOfSatisfying(
            FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.NOT_FAST))
        .hasMessageContaining("more than 200");
  }

  @Test
  void viewsThatDoubleEachOtherBecomeCompleteAndStayQuickToRun() {
    String file =
        "CREATE MATERIALIZED VIEW v0 AS TABLE u;"
            + joined(
                40,
                "",
                i ->
                    "CREATE MATERIALIZED VIEW v%d AS TABLE v%d EXCEPT TABLE v%d;"
                        .formatted(i + 1, i, i));
    List<PlannedView> views = BENCH.file(file);
    assertThat(views.stream().flatMap(view -> view.reasons().stream()).findFirst())
        .get()
        .asString()
        .contains("more than 5000 steps");
    assertThat(BENCH.database.rows(views.get(40).query())).isEmpty();
  }

  static Stream<String> large() {
    return Stream.of(
        "SELECT id" + " + id".repeat(180) + " FROM t",
        "SELECT " + "abs(".repeat(180) + "id" + ")".repeat(180) + " FROM t",
        "SELECT id FROM t WHERE id IN (" + joined(10_000, ",", Integer::toString) + ")",
        "SELECT id FROM t WHERE " + joined(2_000, " OR ", i -> "id = " + i),
        "SELECT " + joined(400, ", ", i -> "sum(id + " + i + ") AS c" + i) + " FROM t",
        joined(500, " UNION ", i -> "SELECT " + i + " AS n"),
        "SELECT "
            + joined(40, ", ", i -> "(SELECT count(*) FROM u WHERE id > t.id + " + i + ") c" + i)
            + " FROM t",
        chain(60, "SELECT id + 1 AS id FROM ? WHERE id > 0"));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("large")
  void aLargeQueryWithinTheLimitsHasAPlanThatCanBeStored(String query) {
    Program program = new Program(BENCH.plan(query), "UTC");
    assertThat(Json.read(Json.write(program), Program.class)).isEqualTo(program);
  }
}
