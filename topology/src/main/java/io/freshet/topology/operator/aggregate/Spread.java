package io.freshet.topology.operator.aggregate;

import io.freshet.sql.function.Numerics;
import io.freshet.sql.plan.AggregateCall;
import java.math.BigDecimal;
import java.math.MathContext;

/** A variance as an exact fraction, and the four aggregates that are made of it. */
record Spread(BigDecimal numerator, BigDecimal denominator, boolean root) {
  /** Whether an aggregate needs the sum of squares. */
  static boolean isMeasuredBy(AggregateCall.Kind kind) {
    return kind != AggregateCall.Kind.SUM && kind != AggregateCall.Kind.AVG;
  }

  /** The fewest values for which an aggregate is not NULL. */
  static int fewestValues(AggregateCall.Kind kind) {
    return kind == AggregateCall.Kind.VAR_SAMP || kind == AggregateCall.Kind.STDDEV_SAMP ? 2 : 1;
  }

  static Spread of(AggregateCall.Kind kind, long count, BigDecimal sum, BigDecimal squares) {
    BigDecimal size = BigDecimal.valueOf(count);
    return new Spread(
        size.multiply(squares).subtract(sum.multiply(sum)),
        size.multiply(BigDecimal.valueOf(count + 1 - fewestValues(kind))),
        kind == AggregateCall.Kind.STDDEV_POP || kind == AggregateCall.Kind.STDDEV_SAMP);
  }

  /** The source rounds the variance first, and gives its root the same scale. */
  BigDecimal toNumeric() {
    if (numerator.signum() == 0) {
      return BigDecimal.ZERO;
    }
    BigDecimal variance = Numerics.divide(numerator, denominator);
    return root ? Numerics.sqrt(variance, variance.scale()) : variance;
  }

  double toDouble() {
    double variance = numerator.divide(denominator, MathContext.DECIMAL128).doubleValue();
    return root ? Math.sqrt(variance) : variance;
  }
}
