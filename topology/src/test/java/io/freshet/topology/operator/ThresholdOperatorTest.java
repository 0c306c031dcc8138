package io.freshet.topology.operator;

import static io.freshet.topology.operator.Bench.delete;
import static io.freshet.topology.operator.Bench.insert;
import static io.freshet.topology.operator.Plans.TEXT;
import static io.freshet.topology.operator.Plans.input;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.row.Row;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.operator.Recomputation.Input;
import io.freshet.topology.operator.Recomputation.Pool;
import java.util.List;
import org.junit.jupiter.api.Test;

class ThresholdOperatorTest {
  private final Bench bench =
      new Bench(new Plan.Threshold(input(Type.INTEGER), 0, input(Type.INTEGER)));

  @Test
  void equalsRecomputation() {
    Pool numbers = Pool.of("n", Type.NUMERIC, null, "-1", "1", "1.0", "2", "2.5", "3", "9");
    Input rows = new Input("t", 20, List.of(Pool.of("s", TEXT, "a", "b"), numbers));
    Input bound = new Input("b", 1, List.of(numbers));
    try (Recomputation oracle = new Recomputation()) {
      for (String spelling :
          List.of("sign(n - (SELECT n FROM b))", "-sign((SELECT n FROM b) - n)")) {
        oracle.check(
            new Plan.Threshold(rows.plan(), 1, bound.plan()),
            "SELECT *, (" + spelling + ")::int FROM t",
            rows,
            bound);
      }
    }
  }

  @Test
  void aMovingBoundTouchesOnlyTheRowsThatItPasses() {
    bench.apply(1, List.of(insert(1005L))).load(0, 5000, i -> Row.of(10 * i));
    assertThat(bench.measure(bench::endEpoch).accesses()).isOne();
    assertThat(bench.measure(() -> move(1005, 1006)).accesses()).isEqualTo(5);
    Bench.Cost cost = bench.measure(() -> move(1006, 1035));
    assertThat(List.of(cost.visited, cost.emitted)).containsExactly(3L, 6L);
  }

  @Test
  void aLeapIsTakenInPieces() {
    bench.apply(1, List.of(insert(-1L))).load(0, 5000, Row::of).fuel(300);
    assertThat(bench.measure(() -> move(-1, 9000)).dearestCall).isLessThan(310);
    assertThat(bench.output().keySet()).hasSize(5000).allMatch(row -> row.get(1).equals(-1L));
  }

  private void move(long from, long to) {
    bench.apply(1, List.of(delete(from), insert(to))).endEpoch();
  }
}
