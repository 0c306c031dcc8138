package io.freshet.topology.operator.aggregate;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.value.Interval;
import io.freshet.core.value.NonFinite;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.function.Intervals;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import org.jspecify.annotations.Nullable;

/** SUM and AVG of intervals, part by part. */
final class IntervalSum implements Accumulator {
  private static final String OUT_OF_RANGE = "interval out of range";

  private final boolean average;
  private final int column;
  private long count;
  private final WideInteger months;
  private final WideInteger days;
  private final WideInteger micros;
  private final NonFinites nonFinites;

  IntervalSum(AggregateCall call, int column, StateReader in) {
    this.average = call.kind() == AggregateCall.Kind.AVG;
    this.column = column;
    this.count = in.readLong();
    this.months = new WideInteger(in);
    this.days = new WideInteger(in);
    this.micros = new WideInteger(in);
    this.nonFinites = new NonFinites(in);
  }

  @Override
  public void add(Row row, long weight) {
    Interval interval = (Interval) requireNonNull(row.get(column));
    count += weight;
    if (interval.equals(Interval.INFINITY)) {
      nonFinites.add(NonFinite.POSITIVE_INFINITY, weight);
    } else if (interval.equals(Interval.NEGATIVE_INFINITY)) {
      nonFinites.add(NonFinite.NEGATIVE_INFINITY, weight);
    } else {
      months.add(interval.months(), weight);
      days.add(interval.days(), weight);
      micros.add(interval.micros(), weight);
    }
  }

  @Override
  public @Nullable Object result() {
    if (count == 0) {
      return null;
    }
    NonFinite nonFinite = nonFinites.sum();
    if (nonFinite != null) {
      return switch (nonFinite) {
        case POSITIVE_INFINITY -> Interval.INFINITY;
        case NEGATIVE_INFINITY -> Interval.NEGATIVE_INFINITY;
        case NAN -> throw new EvaluationException(OUT_OF_RANGE);
      };
    }
    Interval sum =
        new Interval(
            (int) months.within(Integer.MIN_VALUE, Integer.MAX_VALUE, OUT_OF_RANGE),
            (int) days.within(Integer.MIN_VALUE, Integer.MAX_VALUE, OUT_OF_RANGE),
            micros.within(Long.MIN_VALUE, Long.MAX_VALUE, OUT_OF_RANGE));
    return average ? Intervals.divide(sum, (double) count) : sum;
  }

  @Override
  public void write(StateWriter out) {
    months.write(out.writeLong(count));
    days.write(out);
    micros.write(out);
    nonFinites.write(out);
  }
}
