package io.freshet.topology.operator.aggregate;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.value.NonFinite;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import org.jspecify.annotations.Nullable;

/**
 * SUM, AVG, variance and deviation of floats. The sums are exact and rounded only for the result,
 * which therefore does not depend on the order of the changes.
 */
final class FloatSum implements Accumulator {
  private final AggregateCall call;
  private final int column;
  private long count;
  private long negativeZeros;
  private Dyadic sum;
  private Dyadic squares;
  private final NonFinites nonFinites;

  FloatSum(AggregateCall call, int column, StateReader in) {
    this.call = call;
    this.column = column;
    this.count = in.readLong();
    this.negativeZeros = in.readLong();
    this.sum = Dyadic.read(in);
    this.squares = Dyadic.read(in);
    this.nonFinites = new NonFinites(in);
  }

  @Override
  public void add(Row row, long weight) {
    double value = ((Number) requireNonNull(row.get(column))).doubleValue();
    count += weight;
    if (Double.isNaN(value)) {
      nonFinites.add(NonFinite.NAN, weight);
    } else if (Double.isInfinite(value)) {
      nonFinites.add(value > 0 ? NonFinite.POSITIVE_INFINITY : NonFinite.NEGATIVE_INFINITY, weight);
    } else if (Double.compare(value, -0.0) == 0) {
      negativeZeros += weight;
    } else {
      Dyadic exact = Dyadic.of(value);
      Dyadic term = exact.times(weight);
      sum = sum.plus(term);
      if (Spread.isMeasuredBy(call.kind())) {
        squares = squares.plus(term.times(exact));
      }
    }
  }

  @Override
  public @Nullable Object result() {
    if (count < Spread.fewestValues(call.kind())) {
      return null;
    }
    NonFinite nonFinite = nonFinites.sum();
    double result = nonFinite == null ? finiteResult() : nonFiniteResult(nonFinite);
    if (nonFinite == null && Double.isInfinite(result)) {
      throw new EvaluationException("value out of range: overflow");
    }
    if (isReal()) {
      return (float) result;
    }
    return result;
  }

  @Override
  public void write(StateWriter out) {
    sum.write(out.writeLong(count).writeLong(negativeZeros));
    squares.write(out);
    nonFinites.write(out);
  }

  private boolean isReal() {
    return call.type().kind() == Type.Kind.REAL;
  }

  private double finiteResult() {
    return switch (call.kind()) {
      case SUM -> negativeZeros == count ? -0.0 : isReal() ? sum.toFloat() : sum.toDouble();
      case AVG -> sum.toDouble() / count;
      default -> Spread.of(call.kind(), count, sum.toDecimal(), squares.toDecimal()).toDouble();
    };
  }

  private double nonFiniteResult(NonFinite nonFinite) {
    if (nonFinite == NonFinite.NAN || Spread.isMeasuredBy(call.kind())) {
      return Double.NaN;
    }
    return nonFinite == NonFinite.POSITIVE_INFINITY
        ? Double.POSITIVE_INFINITY
        : Double.NEGATIVE_INFINITY;
  }
}
