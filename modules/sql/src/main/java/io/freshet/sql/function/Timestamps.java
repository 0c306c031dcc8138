package io.freshet.sql.function;

import static io.freshet.core.text.DateTimes.DAY;
import static io.freshet.core.text.DateTimes.isInfinite;

import io.freshet.core.text.DateTimes;
import io.freshet.core.value.Interval;
import io.freshet.core.value.Type;
import io.freshet.core.value.Type.Kind;
import io.freshet.sql.expression.EvaluationException;
import org.jspecify.annotations.Nullable;

/** Conversions and arithmetic on dates and timestamps. */
final class Timestamps {
  /** The last day on which a timestamp, in any zone, might still be in range. */
  private static final long LAST_DAY = Long.MAX_VALUE / DAY - 2;

  private Timestamps() {}

  static long checked(long micros) {
    if (!DateTimes.isTimestampInRange(micros)) {
      throw outOfRange();
    }
    return micros;
  }

  static EvaluationException outOfRange() {
    return new EvaluationException("timestamp out of range");
  }

  static long ofDate(long days) {
    if (isInfinite(days)) {
      return days;
    }
    if (days > LAST_DAY || !DateTimes.isTimestampInRange(days * DAY)) {
      throw new EvaluationException("date out of range for timestamp");
    }
    return days * DAY;
  }

  static long toInstant(long local, Zone zone) {
    return isInfinite(local) ? local : checked(zone.toInstant(local));
  }

  static long toLocal(long instant, Zone zone) {
    return isInfinite(instant) ? instant : checked(zone.toLocal(instant));
  }

  /** A cast from a date or a timestamp to another of those, or to a time. */
  static Site.Unary<Long> conversion(Type from, Type to, SourceTraits traits) {
    if (to.kind() == Kind.TIMESTAMPTZ) {
      Zone zone = traits.zone();
      return from.kind() == Kind.DATE
          ? days -> toInstant(ofDate(days), zone)
          : local -> toInstant(local, zone);
    }
    if (from.kind() == Kind.DATE) {
      if (to.kind() == Kind.TIME) {
        throw new NotFastException("a cast from date to time", null);
      }
      return Timestamps::ofDate;
    }
    Zone zone = from.kind() == Kind.TIMESTAMPTZ ? traits.zone() : Zone.UTC;
    return switch (to.kind()) {
      case DATE -> value -> isInfinite(value) ? value : Math.floorDiv(zone.toLocal(value), DAY);
      case TIME ->
          value -> isInfinite(value) ? null : (Object) Math.floorMod(zone.toLocal(value), DAY);
      default -> value -> toLocal(value, zone);
    };
  }

  /**
   * As a cast to a wider type, but for comparing: a value beyond the wider type's range does not
   * fail, and stands between the finite values and the infinities.
   */
  static Site.Unary<Long> widening(Type from, Type to, SourceTraits traits) {
    Zone zone = to.kind() == Kind.TIMESTAMPTZ ? traits.zone() : Zone.UTC;
    boolean date = from.kind() == Kind.DATE;
    return value -> {
      if (isInfinite(value)) {
        return value;
      }
      return date && value >= LAST_DAY
          ? LAST_DAY * DAY + value
          : zone.toInstant(date ? value * DAY : value);
    };
  }

  /** Rounds to so many digits of a second, half away from 2000-01-01. */
  static long round(long micros, int digits) {
    if (isInfinite(micros)) {
      return micros;
    }
    long unit = (long) Math.pow(10, 6 - Math.min(digits, 6));
    return Long.signum(micros) * ((Math.abs(micros) + unit / 2) / unit * unit);
  }

  static long plusDays(long date, long days) {
    if (isInfinite(date)) {
      return date;
    }
    if (!DateTimes.isDateInRange(date + days)) {
      throw new EvaluationException("date out of range");
    }
    return date + days;
  }

  /** Adds the months, then the days, by the zone's calendar if there is one, and then the time. */
  static long plus(long timestamp, Interval span, @Nullable Zone zone) {
    if (span.isInfinite()) {
      long infinity = span.micros();
      if (isInfinite(timestamp) && timestamp != infinity) {
        throw outOfRange();
      }
      return infinity;
    }
    if (isInfinite(timestamp)) {
      return timestamp;
    }
    try {
      long result = timestamp;
      if (span.months() != 0) {
        result = plusCalendar(result, span.months(), 0, zone);
      }
      if (span.days() != 0) {
        result = plusCalendar(result, 0, span.days(), zone);
      }
      return checked(Math.addExact(result, span.micros()));
    } catch (ArithmeticException e) {
      throw outOfRange();
    }
  }

  private static long plusCalendar(long timestamp, int months, int days, @Nullable Zone zone) {
    long local = zone == null ? timestamp : zone.toLocal(timestamp);
    long day = Math.floorDiv(local, DAY) + days;
    if (months != 0) {
      day = DateTimes.days(DateTimes.date(day).plusMonths(months));
    }
    if (Math.abs(day) > LAST_DAY) {
      throw outOfRange();
    }
    long moved = day * DAY + Math.floorMod(local, DAY);
    return checked(zone == null ? moved : zone.toInstant(moved));
  }

  /** The days and time from one timestamp to another. */
  static Interval minus(long a, long b, boolean infiniteIntervals) {
    if (isInfinite(a) || isInfinite(b)) {
      if (!infiniteIntervals) {
        throw new EvaluationException("cannot subtract infinite timestamps");
      }
      if (a == b) {
        throw Intervals.outOfRange();
      }
      return a > b ? Interval.INFINITY : Interval.NEGATIVE_INFINITY;
    }
    try {
      long micros = Math.subtractExact(a, b);
      return new Interval(0, (int) (micros / DAY), micros % DAY);
    } catch (ArithmeticException e) {
      throw Intervals.outOfRange();
    }
  }
}
