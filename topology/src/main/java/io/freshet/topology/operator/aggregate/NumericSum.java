package io.freshet.topology.operator.aggregate;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.value.NonFinite;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.function.Numerics;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.math.BigDecimal;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * SUM and AVG of numerics, and the variance and deviation of numerics and integers. A sum has the
 * greatest scale among its terms, so the values are counted by scale.
 */
final class NumericSum implements Accumulator {
  private static final int MOST_WHOLE_DIGITS = 131_072;

  private final AggregateCall.Kind kind;
  private final int column;
  private final NavigableMap<Integer, Long> scales = new TreeMap<>();

  /** The weight of the latest values, all of one scale, that the counts do not have yet. */
  private long runWeight;

  private int runScale;
  private long count;
  private BigDecimal sum;
  private BigDecimal squares = BigDecimal.ZERO;
  private final NonFinites nonFinites;

  NumericSum(AggregateCall call, int column, StateReader in) {
    this.kind = call.kind();
    this.column = column;
    count = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      scales.put(in.readInt(), in.readLong());
    }
    sum = in.readDecimal();
    if (Spread.isMeasuredBy(kind)) {
      squares = in.readDecimal();
    }
    nonFinites = new NonFinites(in);
  }

  @Override
  public void add(Row row, long weight) {
    Object value = requireNonNull(row.get(column));
    count += weight;
    if (value instanceof NonFinite nonFinite) {
      nonFinites.add(nonFinite, weight);
      return;
    }
    BigDecimal number =
        value instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) value;
    BigDecimal term =
        weight == 1
            ? number
            : weight == -1 ? number.negate() : number.multiply(BigDecimal.valueOf(weight));
    if (number.scale() != runScale) {
      endRun();
      runScale = number.scale();
    }
    runWeight += weight;
    sum = sum.add(term);
    if (Spread.isMeasuredBy(kind)) {
      squares = squares.add(term.multiply(number));
    }
  }

  @Override
  public void flush() {
    endRun();
    int scale = scales.isEmpty() ? 0 : scales.lastKey();
    sum = sum.setScale(scale);
    squares = squares.setScale(2 * scale);
  }

  @Override
  public @Nullable Object result() {
    if (count < Spread.fewestValues(kind)) {
      return null;
    }
    NonFinite nonFinite = nonFinites.sum();
    if (nonFinite != null) {
      return Spread.isMeasuredBy(kind) ? NonFinite.NAN : nonFinite;
    }
    BigDecimal result =
        switch (kind) {
          case SUM -> sum;
          case AVG -> Numerics.divide(sum, BigDecimal.valueOf(count));
          default -> Spread.of(kind, count, sum, squares).toNumeric();
        };
    if (result.precision() - result.scale() > MOST_WHOLE_DIGITS) {
      throw new EvaluationException("value overflows numeric format");
    }
    return result;
  }

  @Override
  public void write(StateWriter out) {
    out.writeLong(count).writeLong(scales.size());
    scales.forEach((scale, values) -> out.writeLong(scale).writeLong(values));
    out.writeDecimal(sum);
    if (Spread.isMeasuredBy(kind)) {
      out.writeDecimal(squares);
    }
    nonFinites.write(out);
  }

  private void endRun() {
    if (runWeight != 0) {
      scales.merge(runScale, runWeight, (had, more) -> had + more == 0 ? null : had + more);
      runWeight = 0;
    }
  }
}
