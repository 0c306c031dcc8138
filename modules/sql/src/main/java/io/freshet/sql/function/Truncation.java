package io.freshet.sql.function;

import static io.freshet.core.text.DateTimes.DAY;

import io.freshet.core.text.DateTimes;
import io.freshet.core.value.Interval;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import java.time.LocalDate;

/** {@code date_trunc} and {@code date_bin}. */
final class Truncation {
  private Truncation() {}

  static void register(FunctionTable.Section table) {
    table.bound("date_trunc(text, timestamp): timestamp", site -> timestamp(site, Zone.UTC));
    table.bound(
        "date_trunc(text, timestamptz): timestamptz",
        site -> timestamp(site, site.traits().zone()));
    table.bound(
        "date_trunc(text, timestamptz, text): timestamptz",
        site -> timestamp(site, site.traits().zone(site.constant(2, "time zone"))));
    table.total().bound("date_trunc(text, interval): interval", Truncation::interval);
    table.ternary("date_bin(interval, timestamp, timestamp): timestamp", Truncation::bin);
    table.ternary("date_bin(interval, timestamptz, timestamptz): timestamptz", Truncation::bin);
  }

  private static boolean truncates(DatePart unit) {
    return unit.isWithin(DatePart.MICROSECOND, DatePart.MILLENNIUM);
  }

  /**
   * Within a day the offset stays as it was; the start of a day takes the offset of its own time.
   */
  private static Evaluator timestamp(Site site, Zone zone) {
    DatePart unit = DatePart.of(site, Truncation::truncates);
    long micros = micros(unit);
    return site.binary(
        (String name, Long value) -> {
          if (DateTimes.isInfinite(value)) {
            return value;
          }
          long local = zone.toLocal(value);
          if (micros < DAY) {
            return Timestamps.checked(value - Math.floorMod(local, micros));
          }
          LocalDate start = start(DateTimes.date(Math.floorDiv(local, DAY)), unit);
          return Timestamps.toInstant(DateTimes.days(start) * DAY, zone);
        });
  }

  private static long micros(DatePart unit) {
    return switch (unit) {
      case MICROSECOND -> 1;
      case MILLISECOND -> 1000;
      case SECOND -> DateTimes.SECOND;
      case MINUTE -> DateTimes.MINUTE;
      case HOUR -> DateTimes.HOUR;
      default -> DAY;
    };
  }

  private static LocalDate start(LocalDate date, DatePart unit) {
    int year = date.getYear();
    return switch (unit) {
      case WEEK -> date.minusDays(date.getDayOfWeek().getValue() - 1L);
      case MONTH -> date.withDayOfMonth(1);
      case QUARTER -> LocalDate.of(year, date.getMonth().firstMonthOfQuarter(), 1);
      case YEAR -> date.withDayOfYear(1);
      case DECADE -> LocalDate.ofYearDay(year - Math.floorMod(year, 10), 1);
      case CENTURY -> LocalDate.ofYearDay(year - Math.floorMod(year - 1, 100), 1);
      case MILLENNIUM -> LocalDate.ofYearDay(year - Math.floorMod(year - 1, 1000), 1);
      default -> date;
    };
  }

  private static Evaluator interval(Site site) {
    DatePart unit = DatePart.of(site, each -> truncates(each) && each != DatePart.WEEK);
    long micros = micros(unit);
    int months =
        switch (unit) {
          case QUARTER -> 3;
          case YEAR -> 12;
          case DECADE -> 120;
          case CENTURY -> 1_200;
          case MILLENNIUM -> 12_000;
          default -> 1;
        };
    return site.binary(
        (String name, Interval span) ->
            span.isInfinite()
                ? span
                : new Interval(
                    span.months() / months * months,
                    unit.isWithin(DatePart.MICROSECOND, DatePart.DAY) ? span.days() : 0,
                    micros < DAY ? span.micros() / micros * micros : 0));
  }

  private static long bin(Interval stride, Long value, Long origin) {
    if (DateTimes.isInfinite(value)) {
      return value;
    }
    if (DateTimes.isInfinite(origin)) {
      throw new EvaluationException("origin out of range");
    }
    if (stride.months() != 0) {
      throw new EvaluationException(
          "timestamps cannot be binned into "
              + (stride.isInfinite()
                  ? "infinite intervals"
                  : "intervals containing months or years"));
    }
    try {
      long width = Math.addExact(Math.multiplyExact(stride.days(), DAY), stride.micros());
      if (width <= 0) {
        throw new EvaluationException("stride must be greater than zero");
      }
      return Timestamps.checked(value - Math.floorMod(Math.subtractExact(value, origin), width));
    } catch (ArithmeticException e) {
      throw Intervals.outOfRange();
    }
  }
}
