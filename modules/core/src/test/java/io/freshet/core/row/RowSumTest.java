package io.freshet.core.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

class RowSumTest {
  @Test
  void anInsertAndADeleteOfOneRowCancel() {
    RowSum sum = new RowSum();
    sum.add(Row.of(1L, "a"), 2);
    sum.add(Row.of(1L, null), -1);
    sum.add(Row.of(1L, "a"), -2);
    assertThat(sum.toList()).containsExactly(new WeightedRow(Row.of(1L, null), -1));
    sum.add(Row.of(1L, null), 1);
    assertThat(sum.isEmpty()).isTrue();
    assertThat(sum.footprint()).isZero();
  }

  @Test
  void equalNumbersInOtherSpellingsDoNotCancel() {
    RowSum sum = new RowSum();
    sum.add(Row.of(new BigDecimal("1.0"), 0.0), 1);
    sum.add(Row.of(new BigDecimal("1.00"), 0.0), -1);
    sum.add(Row.of(new BigDecimal("1.0"), -0.0), -1);
    assertThat(sum.size()).isEqualTo(3);
  }
}
