package io.freshet.topology.operator;

import static io.freshet.sql.plan.AggregateCall.Kind.ARRAY_AGG;
import static io.freshet.sql.plan.AggregateCall.Kind.AVG;
import static io.freshet.sql.plan.AggregateCall.Kind.BOOL_AND;
import static io.freshet.sql.plan.AggregateCall.Kind.BOOL_OR;
import static io.freshet.sql.plan.AggregateCall.Kind.COUNT;
import static io.freshet.sql.plan.AggregateCall.Kind.JSONB_AGG;
import static io.freshet.sql.plan.AggregateCall.Kind.JSONB_OBJECT_AGG;
import static io.freshet.sql.plan.AggregateCall.Kind.JSON_AGG;
import static io.freshet.sql.plan.AggregateCall.Kind.JSON_OBJECT_AGG;
import static io.freshet.sql.plan.AggregateCall.Kind.MAX;
import static io.freshet.sql.plan.AggregateCall.Kind.MIN;
import static io.freshet.sql.plan.AggregateCall.Kind.MODE;
import static io.freshet.sql.plan.AggregateCall.Kind.PERCENTILE_CONT;
import static io.freshet.sql.plan.AggregateCall.Kind.PERCENTILE_DISC;
import static io.freshet.sql.plan.AggregateCall.Kind.SINGLE_VALUE;
import static io.freshet.sql.plan.AggregateCall.Kind.STDDEV_POP;
import static io.freshet.sql.plan.AggregateCall.Kind.STDDEV_SAMP;
import static io.freshet.sql.plan.AggregateCall.Kind.STRING_AGG;
import static io.freshet.sql.plan.AggregateCall.Kind.SUM;
import static io.freshet.sql.plan.AggregateCall.Kind.VAR_POP;
import static io.freshet.sql.plan.AggregateCall.Kind.VAR_SAMP;
import static io.freshet.topology.operator.Bench.delete;
import static io.freshet.topology.operator.Bench.insert;
import static io.freshet.topology.operator.Plans.TEXT;
import static io.freshet.topology.operator.Plans.aggregate;
import static io.freshet.topology.operator.Plans.ascending;
import static io.freshet.topology.operator.Plans.descending;
import static io.freshet.topology.operator.Plans.input;
import static io.freshet.topology.operator.Plans.percentile;
import static io.freshet.topology.operator.Plans.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.operator.Recomputation.Input;
import io.freshet.topology.operator.Recomputation.Pool;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AggregateOperatorTest {
  @AutoClose private static final Recomputation ORACLE = new Recomputation();

  private static final Input T =
      new Input(
          "t",
          25,
          List.of(
              Pool.of("g", TEXT, null, "a", "b", "long".repeat(200)),
              Pool.of("i", Type.INTEGER, null, "-3", "0", "1", "2", "7", "2147483647"),
              Pool.of("l", Type.BIGINT, null, "5", "9223372036854775807", "-9223372036854775808"),
              Pool.of("n", Type.NUMERIC, null, "1", "2.5", "-2.500", "0.0007", "12345678901234.50"),
              Pool.of("f", Type.DOUBLE, null, "0.25", "-1.5", "1024", "3", "0"),
              Pool.of("s", TEXT, null, "", "x", "y\"", "z".repeat(500)),
              Pool.of("b", Type.BOOLEAN, null, "t", "t", "f"),
              Pool.of("v", Type.INTERVAL, null, "1 mon", "-3 days", "05:00:00.000001", "1 year"),
              Pool.of(
                  "odd", Type.NUMERIC, "1", "2.5", "3", "4", "5", "NaN", "Infinity", "-Infinity"),
              Pool.of("odder", Type.DOUBLE, "1", "-0", "-0", "2", "NaN", "Infinity", "-Infinity"),
              Pool.of("a", Type.arrayOf(Type.INTEGER), "{1,2}", "{3,NULL}", "{5,6}"),
              Pool.of("k", TEXT, "p", "qq", "r")));
  private static final int I = T.column("i");
  private static final int L = T.column("l");
  private static final int N = T.column("n");
  private static final int F = T.column("f");
  private static final int S = T.column("s");
  private static final int B = T.column("b");
  private static final int V = T.column("v");
  private static final int ODD = T.column("odd");
  private static final int ODDER = T.column("odder");
  private static final int A = T.column("a");
  private static final int K = T.column("k");

  static Stream<Arguments> aggregates() {
    Type integers = Type.arrayOf(Type.INTEGER);
    return Stream.of(
        calls(
            "count(*), count(i), sum(i), sum(l), sum(n), sum(f), sum(v)",
            aggregate(COUNT, Type.BIGINT),
            aggregate(COUNT, Type.BIGINT, I),
            aggregate(SUM, Type.BIGINT, I),
            aggregate(SUM, Type.NUMERIC, L),
            aggregate(SUM, Type.NUMERIC, N),
            aggregate(SUM, Type.DOUBLE, F),
            aggregate(SUM, Type.INTERVAL, V)),
        calls(
            "avg(i), avg(l), avg(n), avg(f), avg(v), bool_and(b), bool_or(b)",
            aggregate(AVG, Type.NUMERIC, I),
            aggregate(AVG, Type.NUMERIC, L),
            aggregate(AVG, Type.NUMERIC, N),
            aggregate(AVG, Type.DOUBLE, F),
            aggregate(AVG, Type.INTERVAL, V),
            aggregate(BOOL_AND, Type.BOOLEAN, B),
            aggregate(BOOL_OR, Type.BOOLEAN, B)),
        calls(
            "sum(odd), avg(odd), var_samp(odd), sum(odder), avg(odder), var_pop(odder)",
            aggregate(SUM, Type.NUMERIC, ODD),
            aggregate(AVG, Type.NUMERIC, ODD),
            aggregate(VAR_SAMP, Type.NUMERIC, ODD),
            aggregate(SUM, Type.DOUBLE, ODDER),
            aggregate(AVG, Type.DOUBLE, ODDER),
            aggregate(VAR_POP, Type.DOUBLE, ODDER)),
        calls(
            "var_pop(i), stddev_samp(l), var_samp(n), stddev_pop(n), var_samp(f), stddev_pop(f)",
            aggregate(VAR_POP, Type.NUMERIC, I),
            aggregate(STDDEV_SAMP, Type.NUMERIC, L),
            aggregate(VAR_SAMP, Type.NUMERIC, N),
            aggregate(STDDEV_POP, Type.NUMERIC, N),
            aggregate(VAR_SAMP, Type.DOUBLE, F),
            aggregate(STDDEV_POP, Type.DOUBLE, F)),
        calls(
            "min(i), max(n), max(s), min(v), max(odd), min(a) FILTER (WHERE b)",
            aggregate(MIN, Type.INTEGER, I),
            aggregate(MAX, Type.NUMERIC, N),
            aggregate(MAX, TEXT, S),
            aggregate(MIN, Type.INTERVAL, V),
            aggregate(MAX, Type.NUMERIC, ODD),
            with(aggregate(MIN, integers, A), false, B)),
        calls(
            "count(DISTINCT s), sum(DISTINCT n) FILTER (WHERE b), avg(DISTINCT i), max(DISTINCT i)",
            with(aggregate(COUNT, Type.BIGINT, S), true, -1),
            with(aggregate(SUM, Type.NUMERIC, N), true, B),
            with(aggregate(AVG, Type.NUMERIC, I), true, -1),
            with(aggregate(MAX, Type.INTEGER, I), true, -1)),
        calls(
            "string_agg(s, k ORDER BY s DESC, k), array_agg(i ORDER BY n, i), array_agg(DISTINCT i),"
                + " array_agg(a ORDER BY a) FILTER (WHERE b), string_agg(DISTINCT k, s)",
            with(aggregate(STRING_AGG, TEXT, S, K), false, -1, descending(S), ascending(K)),
            with(aggregate(ARRAY_AGG, integers, I), false, -1, ascending(N), ascending(I)),
            with(aggregate(ARRAY_AGG, integers, I), true, -1),
            with(aggregate(ARRAY_AGG, integers, A), false, B, ascending(A)),
            with(aggregate(STRING_AGG, TEXT, K, S), true, -1)),
        calls(
            "json_agg(s ORDER BY s), json_agg(a ORDER BY a), jsonb_agg(n ORDER BY n),"
                + " json_object_agg(k, i ORDER BY k, i), jsonb_object_agg(k, v ORDER BY v)",
            with(aggregate(JSON_AGG, Type.JSON, S), false, -1, ascending(S)),
            with(aggregate(JSON_AGG, Type.JSON, A), false, -1, ascending(A)),
            with(aggregate(JSONB_AGG, Type.JSONB, N), false, -1, ascending(N)),
            with(
                aggregate(JSON_OBJECT_AGG, Type.JSON, K, I), false, -1, ascending(K), ascending(I)),
            with(aggregate(JSONB_OBJECT_AGG, Type.JSONB, K, V), false, -1, ascending(V))),
        calls(
            "percentile_cont(0.5) WITHIN GROUP (ORDER BY f),"
                + " percentile_cont(0.3) WITHIN GROUP (ORDER BY v DESC),"
                + " percentile_disc(0.9) WITHIN GROUP (ORDER BY s),"
                + " percentile_disc('{0,NULL,0.25,1}'::float8[]) WITHIN GROUP (ORDER BY i),"
                + " mode() WITHIN GROUP (ORDER BY n DESC)",
            percentile(PERCENTILE_CONT, Type.DOUBLE, "0.5", ascending(F)),
            percentile(PERCENTILE_CONT, Type.INTERVAL, "0.3", descending(V)),
            percentile(PERCENTILE_DISC, TEXT, "0.9", ascending(S)),
            percentile(PERCENTILE_DISC, integers, "{0,NULL,0.25,1}", ascending(I)),
            with(aggregate(MODE, Type.NUMERIC, N), false, -1, descending(N))));
  }

  private static Arguments calls(String sql, AggregateCall... calls) {
    return Arguments.of(sql, List.of(calls));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("aggregates")
  void equalsRecomputation(String sql, List<AggregateCall> calls) {
    ORACLE.check(new Plan.Aggregate(T.plan(), List.of(), calls), "SELECT " + sql + " FROM t", T);
    ORACLE.check(
        new Plan.Aggregate(T.plan(), List.of(0), calls),
        "SELECT g, " + sql + " FROM t GROUP BY g",
        T);
    ORACLE.check(
        new Plan.Aggregate(T.plan(), List.of(N, B), calls),
        "SELECT n, b, " + sql + " FROM t GROUP BY n, b",
        T);
  }

  @Test
  void theSingleValueIsNullWhileThereIsASecondRow() {
    Input few = new Input("t", 2, List.of(Pool.of("s", TEXT, null, "x", "y".repeat(300))));
    ORACLE.check(
        new Plan.Aggregate(few.plan(), List.of(), List.of(aggregate(SINGLE_VALUE, TEXT, 0))),
        "SELECT CASE WHEN count(*) = 1 THEN min(s) END FROM t",
        few);
  }

  @Test
  void arraysThatDoNotStackAreAnError() {
    Type integers = Type.arrayOf(Type.INTEGER);
    Input few =
        new Input(
            "t",
            2,
            List.of(Pool.of("a", integers, null, "{}", "{1}", "{2}", "[0:0]={1}", "{{1}}")));
    AggregateCall call = with(aggregate(ARRAY_AGG, integers, 0), false, -1, ascending(0));
    ORACLE.check(
        new Plan.Aggregate(few.plan(), List.of(), List.of(call)),
        "SELECT array_agg(a ORDER BY a) FROM t",
        few);
  }

  @Test
  void aFloatSumIsTheExactSumRoundedOnce() {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      Bench bench = grouped(Type.DOUBLE, aggregate(SUM, Type.DOUBLE, 1));
      int exponent = random.nextInt(2000) - 1080;
      BigDecimal exact = BigDecimal.ZERO;
      for (int i = 0; i < 4; i++) {
        double value = Math.scalb(random.nextGaussian(), exponent + random.nextInt(80));
        exact = exact.add(new BigDecimal(value));
        bench.epoch(insert(1L, value), insert(1L, 1e300)).epoch(delete(1L, 1e300));
      }
      assertThat((Double) only(bench).get(1) + 0.0).isEqualTo(exact.doubleValue());
    }
  }

  @Test
  void anOverflowIsAnErrorUntilItsCauseGoes() {
    Bench bench = grouped(Type.REAL, aggregate(SUM, Type.REAL, 1));
    bench.epoch(insert(1L, 3e38f), insert(1L, 2e38f));
    assertThat(bench.errors()).containsExactly("value out of range: overflow");
    bench.epoch(delete(1L, 3e38f));
    assertThat(bench.errors()).isEmpty();
    assertThat(only(bench)).isEqualTo(Row.of(1L, 2e38f));
  }

  @Test
  void aKeyIsSpelledAsOneOfItsPresentRows() {
    Bench bench = new Bench(new Plan.Aggregate(input(Type.NUMERIC), List.of(0), List.of()));
    bench.epoch(insert(new BigDecimal("77.50")), insert(new BigDecimal("77.5")));
    assertThat(only(bench)).isEqualTo(Row.of(new BigDecimal("77.5")));
    bench.epoch(delete(new BigDecimal("77.5")));
    assertThat(only(bench)).isEqualTo(Row.of(new BigDecimal("77.50")));
  }

  @Test
  void listsWithoutAnOrderLineUp() {
    Type integers = Type.arrayOf(Type.INTEGER);
    List<AggregateCall> calls =
        List.of(aggregate(ARRAY_AGG, integers, 0), aggregate(ARRAY_AGG, integers, 1));
    Bench bench =
        new Bench(new Plan.Aggregate(input(Type.INTEGER, Type.INTEGER), List.of(), calls));
    bench.epoch(insert(2L, 10L), insert(1L, 20L));
    assertThat(only(bench))
        .isEqualTo(Row.of(ArrayValue.of(List.of(1L, 2L)), ArrayValue.of(List.of(20L, 10L))));
  }

  @Test
  void aListTooLargeForMemoryIsAnError() {
    Bench bench = grouped(Type.INTEGER, aggregate(ARRAY_AGG, Type.arrayOf(Type.INTEGER), 1));
    bench.epoch(new WeightedRow(Row.of(1L, 1L), 1L << 40));
    assertThat(bench.errors()).singleElement().asString().contains("array_agg", "MiB");
  }

  @Test
  void sumsCostOneGetAndOnePutForEachGroupInABatch() {
    Bench bench =
        grouped(Type.INTEGER, aggregate(SUM, Type.BIGINT, 1), aggregate(COUNT, Type.BIGINT));
    Bench.Cost cost = bench.measure(() -> bench.load(0, 1000, i -> Row.of(i % 7, i)));
    assertThat(List.of(cost.gets, cost.writes, cost.scans)).containsExactly(7L, 7L, 0L);
  }

  @Test
  void onlyDeletingTheExtremeCostsASeek() {
    Bench bench = grouped(Type.INTEGER, aggregate(MAX, Type.INTEGER, 1));
    bench.load(0, 5000, i -> Row.of(1L, i));
    assertThat(bench.measure(() -> bench.epoch(delete(1L, 17L), insert(1L, 9000L))).scans).isZero();
    assertThat(bench.measure(() -> bench.epoch(delete(1L, 9000L))).visited).isOne();
    assertThat(only(bench)).isEqualTo(Row.of(1L, 4999L));
  }

  @Test
  void aMedianAndAModeDoNotScanTheGroup() {
    Bench bench =
        grouped(
            Type.INTEGER,
            percentile(PERCENTILE_DISC, Type.INTEGER, "0.5", ascending(1)),
            with(aggregate(MODE, Type.INTEGER, 1), false, -1, ascending(1)));
    bench.fuel(100).load(0, 5000, i -> Row.of(1L, i));
    assertThat(bench.measure(() -> bench.epoch(insert(1L, 4000L))).visited).isLessThan(5);
    assertThat(only(bench)).isEqualTo(Row.of(1L, 2500L, 4000L));
  }

  @Test
  void manyHeldGroupsAreReleasedInPieces() {
    Bench bench = grouped(Type.INTEGER, aggregate(ARRAY_AGG, Type.arrayOf(Type.INTEGER), 1));
    Bench.Cost cost = bench.measure(() -> bench.fuel(200).load(0, 2000, i -> Row.of(i, i)));
    assertThat(bench.output()).hasSize(2000);
    assertThat(cost.dearestCall).isLessThan(220);
  }

  @Test
  void anAggregateWithoutKeysEmitsOnceAnEpoch() {
    List<AggregateCall> count = List.of(aggregate(COUNT, Type.BIGINT));
    Bench bench = new Bench(new Plan.Aggregate(input(Type.INTEGER), List.of(), count)).endEpoch();
    assertThat(bench.measure(() -> bench.load(0, 5000, Row::of)).emitted).isEqualTo(2);
    assertThat(bench.measure(bench::endEpoch).accesses()).isOne();
  }

  private static Bench grouped(Type value, AggregateCall... calls) {
    return new Bench(new Plan.Aggregate(input(Type.INTEGER, value), List.of(0), List.of(calls)));
  }

  private static Row only(Bench bench) {
    assertThat(bench.output().values()).containsExactly(1L);
    return bench.output().keySet().iterator().next();
  }
}
