package io.freshet.topology.operator;

import static io.freshet.topology.operator.Bench.delete;
import static io.freshet.topology.operator.Bench.insert;
import static io.freshet.topology.operator.Plans.TEXT;
import static io.freshet.topology.operator.Plans.ascending;
import static io.freshet.topology.operator.Plans.descending;
import static io.freshet.topology.operator.Plans.input;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.SortKey;
import io.freshet.topology.operator.Recomputation.Input;
import io.freshet.topology.operator.Recomputation.Pool;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopNOperatorTest {
  @AutoClose private static final Recomputation ORACLE = new Recomputation();

  private static final Input T =
      new Input(
          "t",
          20,
          List.of(
              Pool.of("g", Type.INTEGER, null, "1"),
              Pool.of("x", Type.INTEGER, null, "1", "2", "3", "4", "5"),
              Pool.of("s", TEXT, "a", "b", "long".repeat(200))));

  @ParameterizedTest
  @CsvSource({"0, 1", "0, 4", "1, 1", "3, 5", "2, 0", "2, 9223372036854775807"})
  void equalsRecomputation(long offset, long limit) {
    List<SortKey> order = List.of(descending(1), ascending(2));
    ORACLE.check(
        new Plan.TopN(T.plan(), List.of(0), order, offset, limit, false),
        "SELECT g, x, s FROM (SELECT *, row_number() OVER (PARTITION BY g ORDER BY x DESC, s) AS n"
            + " FROM t) t WHERE n - %d BETWEEN 1 AND %d".formatted(offset, limit),
        T);
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "0, 5", "2, 3"})
  void withTiesEqualsRecomputation(long offset, long limit) {
    // Which peers an offset skips is open, so there the rows are told apart.
    List<SortKey> order =
        offset == 0 ? List.of(ascending(1)) : List.of(ascending(1), ascending(0), ascending(2));
    ORACLE.check(
        new Plan.TopN(T.plan(), List.of(), order, offset, limit, true),
        "SELECT * FROM t ORDER BY %s OFFSET %d FETCH FIRST %d ROWS WITH TIES"
            .formatted(offset == 0 ? "x" : "x, g, s", offset, limit),
        T);
  }

  @Test
  void aChangeCostsTheRowsThatEnterAndLeave() {
    Bench bench = top(1000, 10).load(0, 5000, Row::of);
    Bench.Cost below = bench.measure(() -> bench.epoch(insert(4000L)));
    assertThat(List.of(below.scans, below.emitted)).containsOnly(0L);
    Bench.Cost above = bench.measure(() -> bench.epoch(delete(3L)));
    assertThat(List.of(above.visited, above.emitted)).containsOnly(2L);
    assertThat(bench.output()).containsKeys(Row.of(1001L), Row.of(1010L)).hasSize(10);
  }

  @Test
  void aHeavyRowPushesTheOthersOutInPieces() {
    Bench bench = top(0, 3000).load(0, 5000, Row::of).fuel(100);
    Bench.Cost cost = bench.measure(() -> bench.epoch(new WeightedRow(Row.of(-1L), 1_000_000)));
    assertThat(cost.dearestCall).isLessThan(110);
    assertThat(bench.output()).isEqualTo(Map.of(Row.of(-1L), 3000L));
  }

  private static Bench top(long offset, long limit) {
    return new Bench(
        new Plan.TopN(input(Type.INTEGER), List.of(), List.of(ascending(0)), offset, limit, false));
  }
}
