package io.freshet.topology.operator;

import static io.freshet.topology.operator.Bench.delete;
import static io.freshet.topology.operator.Bench.insert;
import static io.freshet.topology.operator.Plans.integer;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.value.Type;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.operator.Recomputation.Input;
import io.freshet.topology.operator.Recomputation.Pool;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpandOperatorTest {
  private static final Input T =
      new Input(
          "t",
          6,
          List.of(
              Pool.of("a", Type.INTEGER, null, "1", "3"),
              Pool.of("b", Type.INTEGER, "0", "2", "7"),
              Pool.of("c", Type.INTEGER, "1", "1", "1", "2", "2", "-1", "-1", "0")));

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void equalsRecomputation(boolean outer) {
    try (Recomputation oracle = new Recomputation()) {
      oracle.check(
          series(outer),
          "SELECT * FROM t %s JOIN generate_series(a, b, c) WITH ORDINALITY ON true"
              .formatted(outer ? "LEFT" : "INNER"),
          T);
    }
  }

  @Test
  void aLongSeriesComesInPiecesAndLeavesNoState() {
    Bench bench = new Bench(series(false)).fuel(500);
    assertThat(bench.measure(() -> bench.epoch(insert(1L, 20_000L, 1L))).dearestCall)
        .isEqualTo(500);
    assertThat(bench.output()).hasSize(20_000);
    assertThat(bench.storedEntries()).isZero();
    assertThat(bench.epoch(delete(1L, 20_000L, 1L)).output()).isEmpty();
  }

  private static Plan series(boolean outer) {
    List<Expression> arguments = List.of(integer(0), integer(1), integer(2));
    return new Plan.Expand(T.plan(), "generate_series", arguments, List.of(Type.INTEGER), outer);
  }
}
