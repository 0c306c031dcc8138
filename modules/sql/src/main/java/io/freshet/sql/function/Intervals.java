package io.freshet.sql.function;

import static io.freshet.core.text.DateTimes.DAY;

import io.freshet.core.value.Interval;
import io.freshet.sql.expression.EvaluationException;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongSupplier;

/** Arithmetic on intervals, as PostgreSQL does it. Errors are {@link EvaluationException}s. */
public final class Intervals {
  static final int DAYS_IN_A_MONTH = 30;

  private static final int SECONDS_IN_A_DAY = 86_400;

  private Intervals() {}

  public static Interval add(Interval a, Interval b) {
    if (a.isInfinite() || b.isInfinite()) {
      if (a.isInfinite() && b.isInfinite() && !a.equals(b)) {
        throw outOfRange();
      }
      return a.isInfinite() ? a : b;
    }
    return of(
        (long) a.months() + b.months(),
        (long) a.days() + b.days(),
        () -> Math.addExact(a.micros(), b.micros()));
  }

  public static Interval subtract(Interval a, Interval b) {
    if (a.isInfinite() || b.isInfinite()) {
      return add(a, b.isInfinite() ? negate(b) : b);
    }
    return of(
        (long) a.months() - b.months(),
        (long) a.days() - b.days(),
        () -> Math.subtractExact(a.micros(), b.micros()));
  }

  static Interval negate(Interval span) {
    if (span.isInfinite()) {
      return span.micros() < 0 ? Interval.INFINITY : Interval.NEGATIVE_INFINITY;
    }
    return subtract(new Interval(0, 0, 0), span);
  }

  public static Interval multiply(Interval span, double factor) {
    if (span.isInfinite() || Double.isInfinite(factor)) {
      return infinity(signum(span) * factor);
    }
    return scale(span, part -> part * factor);
  }

  public static Interval divide(Interval span, double divisor) {
    if (divisor == 0) {
      throw Arithmetic.divisionByZero();
    }
    return span.isInfinite()
        ? infinity(signum(span) / divisor)
        : scale(span, part -> part / divisor);
  }

  private static Interval infinity(double sign) {
    if (sign == 0 || Double.isNaN(sign)) {
      throw outOfRange();
    }
    return sign > 0 ? Interval.INFINITY : Interval.NEGATIVE_INFINITY;
  }

  /** The sign of the span, with 30 days to a month. */
  static int signum(Interval span) {
    long days = (long) span.months() * DAYS_IN_A_MONTH + span.days() + span.micros() / DAY;
    return Long.signum(days != 0 ? days : span.micros() % DAY);
  }

  /** What is left of a month spills into days, and of a day into time, but never the other way. */
  private static Interval scale(Interval span, DoubleUnaryOperator scaling) {
    double months = scaling.applyAsDouble(span.months());
    double days = scaling.applyAsDouble(span.days());
    if (!fitsInt(months) || !fitsInt(days)) {
      throw outOfRange();
    }
    double spilledDays = toMillionths((months - (int) months) * DAYS_IN_A_MONTH);
    double seconds =
        toMillionths((days - (int) days + spilledDays - (int) spilledDays) * SECONDS_IN_A_DAY);
    int carried = (int) (seconds / SECONDS_IN_A_DAY);
    seconds -= carried * SECONDS_IN_A_DAY;
    double micros = Math.rint(scaling.applyAsDouble((double) span.micros()) + seconds * 1e6);
    if (!(micros >= -0x1p63 && micros < 0x1p63)) {
      throw outOfRange();
    }
    return of((int) months, (long) days + carried + (int) spilledDays, () -> (long) micros);
  }

  private static boolean fitsInt(double value) {
    return value >= -0x1p31 && value < 0x1p31;
  }

  private static double toMillionths(double value) {
    return Math.rint(value * 1e6) / 1e6;
  }

  /** A finite interval. The time may fail with an {@link ArithmeticException}. */
  static Interval of(long months, long days, LongSupplier micros) {
    try {
      Interval span =
          new Interval(Math.toIntExact(months), Math.toIntExact(days), micros.getAsLong());
      if (span.isInfinite()) {
        throw outOfRange();
      }
      return span;
    } catch (ArithmeticException e) {
      throw outOfRange();
    }
  }

  static long toTime(Interval span) {
    if (span.isInfinite()) {
      throw new EvaluationException("cannot convert infinite interval to time");
    }
    return Math.floorMod(span.micros(), DAY);
  }

  /** Moves whole days out of the time, and whole months out of the days, as asked. */
  static Interval justify(Interval span, boolean hours, boolean wholeMonths) {
    if (span.isInfinite()) {
      return span;
    }
    long months = span.months();
    long days = span.days() + (hours ? span.micros() / DAY : 0);
    long time = hours ? span.micros() % DAY : span.micros();
    if (wholeMonths) {
      months += days / DAYS_IN_A_MONTH;
      days %= DAYS_IN_A_MONTH;
      int rest = Long.signum(days == 0 && hours ? time : days);
      if (rest * months < 0) {
        days -= (long) rest * DAYS_IN_A_MONTH;
        months += rest;
      }
    }
    int borrow = hours && Long.signum(time) * days < 0 ? Long.signum(time) : 0;
    return of(months, days + borrow, () -> time - borrow * DAY);
  }

  static EvaluationException outOfRange() {
    return new EvaluationException("interval out of range");
  }
}
