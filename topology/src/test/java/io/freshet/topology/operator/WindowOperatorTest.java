package io.freshet.topology.operator;

import static io.freshet.sql.plan.WindowCall.Kind.AGGREGATE;
import static io.freshet.sql.plan.WindowCall.Kind.CUME_DIST;
import static io.freshet.sql.plan.WindowCall.Kind.DENSE_RANK;
import static io.freshet.sql.plan.WindowCall.Kind.FIRST_VALUE;
import static io.freshet.sql.plan.WindowCall.Kind.LAG;
import static io.freshet.sql.plan.WindowCall.Kind.LAST_VALUE;
import static io.freshet.sql.plan.WindowCall.Kind.LEAD;
import static io.freshet.sql.plan.WindowCall.Kind.NTH_VALUE;
import static io.freshet.sql.plan.WindowCall.Kind.NTILE;
import static io.freshet.sql.plan.WindowCall.Kind.PERCENT_RANK;
import static io.freshet.sql.plan.WindowCall.Kind.RANK;
import static io.freshet.sql.plan.WindowCall.Kind.ROW_NUMBER;
import static io.freshet.topology.operator.Bench.delete;
import static io.freshet.topology.operator.Bench.insert;
import static io.freshet.topology.operator.Plans.aggregate;
import static io.freshet.topology.operator.Plans.ascending;
import static io.freshet.topology.operator.Plans.descending;
import static io.freshet.topology.operator.Plans.input;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.row.Row;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.SortKey;
import io.freshet.sql.plan.WindowCall;
import io.freshet.topology.operator.Recomputation.Input;
import io.freshet.topology.operator.Recomputation.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class WindowOperatorTest {
  @AutoClose private static final Recomputation ORACLE = new Recomputation();

  private static final Input T =
      new Input(
          "t",
          30,
          List.of(
              Pool.of("g", Type.INTEGER, null, "1", "1", "1"),
              Pool.of("o", Type.INTEGER, null, "1", "2", "3", "4", "5", "6", "7", "8"),
              Pool.of("x", Type.NUMERIC, null, "0", "1", "2.5", "-3.00", "1" + "0".repeat(90)),
              Pool.of("d", Type.INTEGER, null, "1", "2", "4"),
              Pool.of("two", Type.INTEGER, "2"),
              Pool.of("back", Type.INTEGER, "-1", "0", "3")));
  private static final int O = 1;
  private static final int X = 2;
  private static final int D = 3;
  private static final int TWO = 4;
  private static final int BACK = 5;

  private static final Map<String, List<SortKey>> ORDERS =
      Map.of(
          "",
          List.of(),
          "ORDER BY o DESC",
          List.of(descending(O)),
          "ORDER BY o, x, d, back",
          List.of(ascending(O), ascending(X), ascending(D), ascending(BACK)));
  private static final String NONE = "";
  private static final String WITH_PEERS = "ORDER BY o DESC";
  private static final String TOTAL = "ORDER BY o, x, d, back";

  /** A call, and its SQL up to the window. */
  private record Case(String sql, WindowCall call) {}

  @Test
  void ranksEqualRecomputation() {
    List<Case> ranks =
        List.of(
            plain("rank()", RANK, Type.BIGINT),
            plain("dense_rank()", DENSE_RANK, Type.BIGINT),
            plain("percent_rank()", PERCENT_RANK, Type.DOUBLE),
            plain("cume_dist()", CUME_DIST, Type.DOUBLE));
    for (String order : List.of(NONE, WITH_PEERS, TOTAL)) {
      checkAloneAndTogether(order, "", ranks);
    }
  }

  @Test
  void numbersAndNeighboursEqualRecomputation() {
    checkAloneAndTogether(
        TOTAL,
        "",
        List.of(
            plain("row_number()", ROW_NUMBER, Type.BIGINT),
            plain("ntile(two)", NTILE, Type.INTEGER, TWO),
            plain("ntile(d)", NTILE, Type.INTEGER, D),
            plain("lag(x)", LAG, Type.NUMERIC, X),
            plain("lead(x)", LEAD, Type.NUMERIC, X),
            plain("lag(o, two, d)", LAG, Type.INTEGER, O, TWO, D),
            plain("lead(o, two, d)", LEAD, Type.INTEGER, O, TWO, D),
            plain("lag(x, back)", LAG, Type.NUMERIC, X, BACK),
            plain("lead(x, d)", LEAD, Type.NUMERIC, X, D)));
  }

  @ParameterizedTest
  @CsvSource({
    ",", ",0", ",-2", ",1", "0,", "-1,", "2,", "0,0", "-2,0", "-1,2", "-3,-1", "1,2", "-1,-2"
  })
  void framesEqualRecomputation(Long start, Long end) {
    for (boolean peers : List.of(false, true)) {
      WindowCall.Frame frame = new WindowCall.Frame(peers, start, end);
      String sql =
          "%s BETWEEN %s AND %s"
              .formatted(
                  peers ? "GROUPS" : "ROWS", bound(start, "PRECEDING"), bound(end, "FOLLOWING"));
      List<Case> sums =
          List.of(
              over("sum(x)", aggregate(AggregateCall.Kind.SUM, Type.NUMERIC, X), frame),
              over("max(x)", aggregate(AggregateCall.Kind.MAX, Type.NUMERIC, X), frame));
      if (peers) {
        checkAloneAndTogether(WITH_PEERS, sql, sums);
      }
      Type list = Type.arrayOf(Type.INTEGER);
      List<Case> all = new ArrayList<>(sums);
      all.add(over("array_agg(o)", aggregate(AggregateCall.Kind.ARRAY_AGG, list, O), frame));
      all.add(framed("first_value(x)", FIRST_VALUE, frame, Type.NUMERIC, X));
      all.add(framed("last_value(x)", LAST_VALUE, frame, Type.NUMERIC, X));
      all.add(framed("nth_value(x, two)", NTH_VALUE, frame, Type.NUMERIC, X, TWO));
      checkAloneAndTogether(TOTAL, sql, all);
      check(TOTAL, sql, List.of(framed("nth_value(x, d)", NTH_VALUE, frame, Type.NUMERIC, X, D)));
    }
  }

  @Test
  void aBadArgumentIsAnErrorUntilItsRowGoes() {
    WindowCall call = framed("", NTH_VALUE, WindowCall.Frame.DEFAULT, Type.INTEGER, 0, 1).call();
    Bench bench = bench(call).epoch(insert(1L, 1L), insert(2L, 0L));
    assertThat(bench.errors()).containsExactly("argument of nth_value must be greater than zero");
    assertThat(bench.epoch(delete(2L, 0L)).errors()).isEmpty();
  }

  static Stream<WindowCall> callsOfShortReach() {
    WindowCall.Frame near = new WindowCall.Frame(false, -3L, 2L);
    AggregateCall max = aggregate(AggregateCall.Kind.MAX, Type.INTEGER, 1);
    return Stream.of(
            plain("", LAG, Type.INTEGER, 0),
            plain("", LEAD, Type.INTEGER, 0),
            plain("", FIRST_VALUE, Type.INTEGER, 0),
            over("", aggregate(AggregateCall.Kind.SUM, Type.BIGINT, 0), near),
            over("", max, near),
            over("", max, WindowCall.Frame.DEFAULT),
            over("", max, new WindowCall.Frame(true, null, null)))
        .map(Case::call);
  }

  @ParameterizedTest
  @MethodSource("callsOfShortReach")
  void aChangeInTheMiddleIsRecomputedOnlyAsFarAsItReaches(WindowCall call) {
    Bench bench = bench(call).load(0, 3000, i -> Row.of(2 * i, i % 10));
    Bench.Cost cost = bench.measure(() -> bench.epoch(insert(1001L, 3L), delete(5000L, 0L)));
    assertThat(cost.accesses()).isLessThan(200);
    assertThat(bench.output()).hasSize(3000);
  }

  @Test
  void aRankIsRecomputedFromTheChangeOnAndInPieces() {
    Bench bench = bench(plain("", RANK, Type.BIGINT).call()).load(0, 3000, i -> Row.of(i, 0L));
    assertThat(bench.measure(() -> bench.epoch(insert(3000L, 0L))).accesses()).isLessThan(25);
    Bench.Cost cost = bench.fuel(500).measure(() -> bench.epoch(delete(2000L, 0L)));
    assertThat(cost.emitted).isEqualTo(1 + 2 * 1000);
    assertThat(cost.visited).isLessThan(2000);
    assertThat(cost.dearestCall).isLessThan(800);
  }

  @Test
  void theLeastOfAllLaterRowsTakesLinearTimeForRisingValues() {
    AggregateCall min = aggregate(AggregateCall.Kind.MIN, Type.INTEGER, 1);
    Bench bench = bench(over("", min, new WindowCall.Frame(false, 0L, null)).call());
    Bench.Cost cost = bench.measure(() -> bench.load(0, 3000, i -> Row.of(i, i)));
    assertThat(cost.accesses()).isLessThan(10 * 3000);
    assertThat(cost.calls).isLessThan(8);
    assertThat(bench.output().keySet())
        .hasSize(3000)
        .allMatch(row -> row.get(2).equals(row.get(1)));
  }

  @Test
  void aPartitionLargerThanTheCacheIsSwept() {
    WindowCall.Frame wide = new WindowCall.Frame(false, -15_000L, 0L);
    Bench bench = bench(over("", aggregate(AggregateCall.Kind.SUM, Type.BIGINT, 1), wide).call());
    bench.fuel(Integer.MAX_VALUE).load(0, 30_000, i -> Row.of(i, 1L));
    assertThat(bench.output().keySet())
        .hasSize(30_000)
        .allMatch(row -> row.get(2).equals(Math.min(15_000, (Long) row.get(0)) + 1));
  }

  /** Alone, a call shows whether it stops a sweep too early; together, whether states mix. */
  private static void checkAloneAndTogether(String order, String frame, List<Case> cases) {
    cases.forEach(one -> check(order, frame, List.of(one)));
    check(order, frame, cases);
  }

  private static void check(String order, String frame, List<Case> cases) {
    ORACLE.check(
        new Plan.Window(
            T.plan(), List.of(0), ORDERS.get(order), cases.stream().map(Case::call).toList()),
        "SELECT *, %s FROM t WINDOW w AS (PARTITION BY g %s %s)"
            .formatted(
                cases.stream().map(one -> one.sql() + " OVER w").collect(Collectors.joining(", ")),
                order,
                frame),
        T);
  }

  private static String bound(Long offset, String unbounded) {
    if (offset == null) {
      return "UNBOUNDED " + unbounded;
    }
    return offset == 0
        ? "CURRENT ROW"
        : Math.abs(offset) + (offset < 0 ? " PRECEDING" : " FOLLOWING");
  }

  private static Case plain(String sql, WindowCall.Kind kind, Type type, Integer... arguments) {
    return framed(sql, kind, WindowCall.Frame.DEFAULT, type, arguments);
  }

  private static Case framed(
      String sql, WindowCall.Kind kind, WindowCall.Frame frame, Type type, Integer... arguments) {
    return new Case(sql, new WindowCall(kind, List.of(arguments), null, frame, type));
  }

  private static Case over(String sql, AggregateCall call, WindowCall.Frame frame) {
    return new Case(sql, new WindowCall(AGGREGATE, List.of(), call, frame, call.type()));
  }

  private static Bench bench(WindowCall call) {
    Plan rows = input(Type.INTEGER, Type.INTEGER);
    return new Bench(new Plan.Window(rows, List.of(), List.of(ascending(0)), List.of(call)));
  }
}
