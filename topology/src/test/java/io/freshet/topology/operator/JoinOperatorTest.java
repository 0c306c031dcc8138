package io.freshet.topology.operator;

import static io.freshet.topology.operator.Bench.delete;
import static io.freshet.topology.operator.Bench.insert;
import static io.freshet.topology.operator.Plans.TEXT;
import static io.freshet.topology.operator.Plans.call;
import static io.freshet.topology.operator.Plans.input;
import static io.freshet.topology.operator.Plans.integer;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.operator.Recomputation.Input;
import io.freshet.topology.operator.Recomputation.Pool;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JoinOperatorTest {
  @AutoClose private static final Recomputation ORACLE = new Recomputation();

  private static final List<Pool> COLUMNS =
      List.of(
          Pool.of("k", Type.NUMERIC, null, "1", "1.0", "2", "3"),
          Pool.of("x", Type.INTEGER, null, "1", "2", "3", "4"),
          Pool.of("s", TEXT, "a", "long".repeat(200)));
  private static final Input L = new Input("l", 10, COLUMNS);
  private static final Input R = new Input("r", 6, COLUMNS);
  private static final List<Plan.Join.Key> BY_FIRST = List.of(new Plan.Join.Key(0, 0, false));

  @ParameterizedTest
  @EnumSource
  void equalsRecomputation(Plan.Join.Kind kind) {
    Map<String, List<Plan.Join.Key>> keys = new LinkedHashMap<>();
    keys.put("true", List.of());
    keys.put("l.k = r.k", BY_FIRST);
    keys.put(
        "l.k IS NOT DISTINCT FROM r.k AND l.s = r.s",
        List.of(new Plan.Join.Key(0, 0, true), new Plan.Join.Key(2, 2, false)));
    Expression less = call("<", Type.BOOLEAN, integer(1), integer(4));
    keys.forEach(
        (on, list) -> {
          ORACLE.check(new Plan.Join(kind, L.plan(), R.plan(), list, null), sql(kind, on), L, R);
          ORACLE.check(
              new Plan.Join(kind, L.plan(), R.plan(), list, less),
              sql(kind, on + " AND l.x < r.x"),
              L,
              R);
        });
  }

  private static String sql(Plan.Join.Kind kind, String on) {
    String exists = "EXISTS (SELECT FROM r WHERE " + on + ")";
    return switch (kind) {
      case INNER, LEFT -> "SELECT * FROM l " + kind + " JOIN r ON " + on;
      // The server runs FULL JOIN only on conditions that it can hash or merge.
      case FULL ->
          sql(Plan.Join.Kind.LEFT, on)
              + " UNION ALL SELECT NULL, NULL, NULL, * FROM r"
              + (" WHERE NOT EXISTS (SELECT FROM l WHERE " + on + ")");
      case SEMI -> "SELECT * FROM l WHERE " + exists;
      case ANTI -> "SELECT * FROM l WHERE NOT " + exists;
      case MARK -> "SELECT *, " + exists + " FROM l";
    };
  }

  @ParameterizedTest
  @EnumSource
  void aConditionsErrorLastsAsLongAsItsPair(Plan.Join.Kind kind) {
    Expression quotient = call("/", Type.INTEGER, integer(1), integer(3));
    Bench bench = bench(kind, call("<", Type.BOOLEAN, quotient, integer(1)));
    bench.apply(1, List.of(insert(1L, 0L))).epoch(insert(1L, 5L), insert(2L, 5L));
    assertThat(bench.errors()).containsExactly("division by zero");
    bench.apply(1, List.of(insert(1L, 0L))).epoch(insert(1L, 5L)).epoch(delete(1L, 5L));
    assertThat(bench.errors()).containsExactly("division by zero");
    bench.epoch(delete(1L, 5L));
    assertThat(bench.errors()).isEmpty();
  }

  @Test
  void tooManyCopiesOfAPairAreAnErrorUntilTheyGo() {
    Row row = Row.of(1L, 1L);
    Bench bench = bench(Plan.Join.Kind.INNER, null);
    bench.apply(1, List.of(new WeightedRow(row, 1L << 40))).epoch(insert(1L, 1L));
    bench.epoch(new WeightedRow(row, 1L << 40));
    assertThat(bench.errors()).singleElement().asString().contains("copies of one row");
    bench.apply(1, List.of(new WeightedRow(row, 2 - (1L << 40))));
    assertThat(bench.errors()).isEmpty();
    assertThat(bench.output()).isEqualTo(Map.of(row.concat(row), 2 * ((1L << 40) + 1)));
  }

  @Test
  void aKeyWithVeryManyMatchesIsJoinedInPieces() {
    Bench bench = bench(Plan.Join.Kind.LEFT, call("<", Type.BOOLEAN, integer(1), integer(3)));
    bench.load(0, 20_000, i -> Row.of(1L, i)).fuel(2000);
    Bench.Cost cost = bench.measure(() -> bench.apply(1, List.of(insert(1L, 15_000L))));
    assertThat(cost.visited).isEqualTo(20_000);
    assertThat(cost.dearestCall).isLessThan(2600);
    assertThat(bench.output().keySet())
        .hasSize(20_000)
        .filteredOn(r -> r.get(3) != null)
        .hasSize(15_000);
  }

  @Test
  void anUpdateOfTheOnlyMatchDoesNotUnmatch() {
    Bench bench = bench(Plan.Join.Kind.ANTI, null).load(0, 1000, i -> Row.of(1L, i));
    bench.apply(1, List.of(insert(1L, 1L))).fuel(1);
    Bench.Cost cost = bench.measure(() -> bench.apply(1, List.of(delete(1L, 1L), insert(1L, 2L))));
    assertThat(List.of(cost.emitted, cost.scans, cost.writes)).containsOnly(0L);
  }

  @Test
  void aSemiJoinKeepsOnlyACountOfItsRightRows() {
    Bench bench = bench(Plan.Join.Kind.SEMI, null).load(1, 1000, i -> Row.of(i % 3, i));
    assertThat(bench.storedEntries()).isEqualTo(3);
  }

  @Test
  void aStoredRowOfASemiJoinLeavesWithoutAScan() {
    Bench bench = bench(Plan.Join.Kind.SEMI, call("<", Type.BOOLEAN, integer(1), integer(3)));
    bench.load(1, 1000, i -> Row.of(1L, i)).epoch(insert(1L, 5L));
    assertThat(bench.measure(() -> bench.epoch(delete(1L, 5L))).scans).isZero();
    assertThat(bench.output()).isEmpty();
  }

  @Test
  void rowsWithANullKeyAreNotStored() {
    Bench bench = bench(Plan.Join.Kind.FULL, null).load(0, 10, i -> Row.of(null, i));
    assertThat(bench.output()).hasSize(10);
    assertThat(bench.storedEntries()).isZero();
  }

  private static Bench bench(Plan.Join.Kind kind, Expression condition) {
    Plan side = input(Type.INTEGER, Type.INTEGER);
    return new Bench(new Plan.Join(kind, side, side, BY_FIRST, condition));
  }
}
