package io.freshet.sql.function;

import io.freshet.core.row.Row;
import io.freshet.core.text.DateTimes;
import io.freshet.core.value.Interval;
import io.freshet.core.value.NonFinite;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.SetEvaluator;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/** {@code generate_series}. Where it can, it jumps to a row instead of counting up to it. */
final class Series {
  /** The most rows that one call may give. */
  static final long MAX_ROWS = 100_000_000;

  private Series() {}

  static void register(FunctionTable.Section table) {
    for (String type : List.of("int", "bigint", "numeric")) {
      table.set("generate_series(%1$s, %1$s): setof %1$s".formatted(type), Series::numbers);
      table.set("generate_series(%1$s, %1$s, %1$s): setof %1$s".formatted(type), Series::numbers);
    }
    String moments = "generate_series(%1$s, %1$s, interval): setof %1$s";
    table.set(moments.formatted("timestamp"), site -> moments(site, Zone.UTC));
    table.set(moments.formatted("timestamptz"), site -> moments(site, site.traits().zone()));
  }

  private static SetEvaluator numbers(Site site) {
    return (input, skip) -> {
      List<Object> all = site.present(input);
      if (all == null) {
        return Collections.emptyIterator();
      }
      BigDecimal start = finite(all.get(0), "start value");
      BigDecimal stop = finite(all.get(1), "stop value");
      BigDecimal step = all.size() > 2 ? finite(all.get(2), "step size") : BigDecimal.ONE;
      LongStream places = LongStream.range(skip, count(stop.subtract(start), step));
      if (all.get(0) instanceof Long first) {
        long stride = step.longValue();
        return places.mapToObj(i -> Row.of(first + i * stride)).iterator();
      }
      return places
          .mapToObj(i -> Row.of(i == 0 ? start : start.add(step.multiply(BigDecimal.valueOf(i)))))
          .iterator();
    };
  }

  private static BigDecimal finite(Object number, String role) {
    if (number instanceof NonFinite) {
      throw new EvaluationException(
          role + " cannot be " + (number == NonFinite.NAN ? "NaN" : "infinity"));
    }
    return number instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) number;
  }

  private static long count(BigDecimal distance, BigDecimal step) {
    if (step.signum() == 0) {
      throw new EvaluationException("step size cannot equal zero");
    }
    BigDecimal count = distance.divide(step, 0, RoundingMode.FLOOR).add(BigDecimal.ONE);
    if (count.compareTo(BigDecimal.valueOf(MAX_ROWS)) > 0) {
      throw tooLong();
    }
    return count.max(BigDecimal.ZERO).longValue();
  }

  private static SetEvaluator moments(Site site, Zone zone) {
    return (input, skip) -> {
      List<Object> all = site.present(input);
      if (all == null) {
        return Collections.emptyIterator();
      }
      long start = (Long) all.get(0);
      long stop = (Long) all.get(1);
      Interval step = (Interval) all.get(2);
      if (step.isInfinite()) {
        throw new EvaluationException("step size cannot be infinite");
      }
      BigDecimal stride =
          BigDecimal.valueOf((long) step.months() * Intervals.DAYS_IN_A_MONTH + step.days())
              .multiply(BigDecimal.valueOf(DateTimes.DAY))
              .add(BigDecimal.valueOf(step.micros()));
      long count = count(BigDecimal.valueOf(stop).subtract(BigDecimal.valueOf(start)), stride);
      if (count > 0 && (DateTimes.isInfinite(start) || DateTimes.isInfinite(stop))) {
        throw tooLong();
      }
      if (step.months() == 0 && (step.days() == 0 || zone.rules().isFixedOffset())) {
        long micros = stride.longValue();

        return LongStream.range(skip, count)
            .mapToObj(i -> beforeStep(start + i * micros, step))
            .iterator();
      }
      return stepwise(start, stop, step, zone).skip(skip).mapToObj(Row::of).iterator();
    };
  }

  /** PostgreSQL gives a row only once it has taken the step after it, which may fail. */
  private static Row beforeStep(long timestamp, Interval step) {
    Timestamps.plus(timestamp, step, null);
    return Row.of(timestamp);
  }

  /** Months and days vary in length, so each row follows from the one before. */
  private static LongStream stepwise(long start, long stop, Interval step, Zone zone) {
    int direction = Intervals.signum(step);
    return LongStream.iterate(
        start,
        current -> Long.compare(current, stop) * direction <= 0,
        current -> {
          long next = Timestamps.plus(current, step, zone);
          if (Long.compare(next, current) * direction <= 0) {
            throw new EvaluationException(
                "generate_series stands still or turns back, so Freshet cannot find its end");
          }
          return next;
        });
  }

  private static EvaluationException tooLong() {
    return new EvaluationException(
        "generate_series gives more than Freshet's limit of " + MAX_ROWS + " rows");
  }
}
