package io.freshet.sql.function;

import static io.freshet.core.text.DateTimes.DAY;
import static io.freshet.core.text.DateTimes.HOUR;
import static io.freshet.core.text.DateTimes.MINUTE;
import static io.freshet.core.text.DateTimes.SECOND;

import io.freshet.core.text.DateTimes;
import io.freshet.core.value.Interval;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.Evaluator;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** {@code extract}, which gives a numeric, and {@code date_part}, which gives a double. */
final class Extraction {
  private static final long UNIX_MICROS = DateTimes.UNIX_DAYS * DAY;

  private final DatePart unit;
  private final boolean exact;

  private Extraction(Site site, Predicate<DatePart> allowed) {
    this.unit = DatePart.of(site, allowed);
    this.exact = site.type().kind() == Type.Kind.NUMERIC;
  }

  static void register(FunctionTable.Section table) {
    FunctionTable.Section total = table.total();
    for (String form : List.of("extract(text, %s): numeric", "date_part(text, %s): float8")) {
      total.bound(form.formatted("timestamp"), Extraction::ofTimestamp);
      total.bound(form.formatted("timestamptz"), Extraction::ofTimestamp);
      total.bound(form.formatted("time"), Extraction::ofTime);
      total.bound(form.formatted("interval"), Extraction::ofInterval);
    }
    total.bound("extract(text, date): numeric", Extraction::ofDate);
    table.bound(
        "date_part(text, date): float8",
        site -> {
          Extraction field = new Extraction(site, unit -> unit != DatePart.TIMEZONE);
          return site.binary(
              (String unit, Long date) -> field.timestamp(Timestamps.ofDate(date), 0));
        });
  }

  private static Evaluator ofDate(Site site) {
    Extraction field = new Extraction(site, unit -> unit.isWithin(DatePart.DAY, DatePart.DOY));
    return site.binary((String unit, Long date) -> field.date(date));
  }

  private static Evaluator ofTimestamp(Site site) {
    boolean zoned = site.type(1).kind() == Type.Kind.TIMESTAMPTZ;
    Extraction field = new Extraction(site, unit -> zoned || unit != DatePart.TIMEZONE);
    Zone zone = zoned && field.unit != DatePart.EPOCH ? site.traits().zone() : Zone.UTC;
    return site.binary((String unit, Long value) -> field.timestamp(value, zone.offsetAt(value)));
  }

  private static Evaluator ofTime(Site site) {
    Extraction field = new Extraction(site, unit -> isOfClock(unit) || unit == DatePart.EPOCH);
    return site.binary(
        (String unit, Long time) ->
            field.unit == DatePart.EPOCH ? field.seconds(time) : field.clock(time));
  }

  private static Evaluator ofInterval(Site site) {
    Extraction field =
        new Extraction(
            site,
            unit ->
                unit == DatePart.EPOCH
                    || (unit.isWithin(DatePart.MICROSECOND, DatePart.MILLENNIUM)
                        && unit != DatePart.WEEK
                        && unit != DatePart.QUARTER));
    return site.binary((String unit, Interval span) -> field.interval(span));
  }

  private static boolean isOfClock(DatePart unit) {
    return unit.isWithin(DatePart.MICROSECOND, DatePart.HOUR);
  }

  private @Nullable Object date(long days) {
    if (DateTimes.isInfinite(days)) {
      // Only the fields that never wrap around have a limit.
      return unit.isWithin(DatePart.YEAR, DatePart.EPOCH) ? infinity(days) : null;
    }
    LocalDate date = DateTimes.date(days);
    return whole(
        switch (unit) {
          case DAY -> date.getDayOfMonth();
          case WEEK -> date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
          case MONTH -> date.getMonthValue();
          case QUARTER -> date.get(IsoFields.QUARTER_OF_YEAR);
          case YEAR -> withoutZero(date.getYear());
          case DECADE -> Math.floorDiv(date.getYear(), 10);
          case CENTURY -> withoutZero(Math.floorDiv(date.getYear() + 99, 100));
          case MILLENNIUM -> withoutZero(Math.floorDiv(date.getYear() + 999, 1000));
          case ISOYEAR -> withoutZero(date.get(IsoFields.WEEK_BASED_YEAR));
          case DOW -> date.getDayOfWeek().getValue() % 7;
          case ISODOW -> date.getDayOfWeek().getValue();
          case DOY -> date.getDayOfYear();
          default -> date.toEpochDay() * (DAY / SECOND);
        });
  }

  /** The year before 1 is -1. */
  private static long withoutZero(long count) {
    return count > 0 ? count : count - 1;
  }

  private @Nullable Object timestamp(long value, int offsetSeconds) {
    if (DateTimes.isInfinite(value)) {
      return date(value);
    }
    if (unit == DatePart.EPOCH) {
      return epoch(value);
    }
    if (unit == DatePart.TIMEZONE) {
      return whole(offsetSeconds);
    }
    long local = value + offsetSeconds * SECOND;
    return isOfClock(unit) ? clock(Math.floorMod(local, DAY)) : date(Math.floorDiv(local, DAY));
  }

  private Object epoch(long value) {
    if (value < Long.MAX_VALUE - UNIX_MICROS) {
      return seconds(value + UNIX_MICROS);
    }
    BigDecimal micros = BigDecimal.valueOf(value).add(BigDecimal.valueOf(UNIX_MICROS));
    return exact
        ? Numerics.divide(micros, BigDecimal.valueOf(SECOND)).setScale(6)
        : (Object) (((double) value + (double) UNIX_MICROS) / 1e6);
  }

  private Object clock(long time) {
    long micros = time % MINUTE;
    long wholeSeconds = micros / SECOND;
    double second = (double) wholeSeconds;
    double fraction = (double) (micros % SECOND);
    return switch (unit) {
      case MICROSECOND -> whole(micros);
      case MILLISECOND ->
          exact ? BigDecimal.valueOf(micros, 3) : (Object) (second * 1e3 + fraction / 1e3);
      case SECOND -> exact ? BigDecimal.valueOf(micros, 6) : (Object) (second + fraction / 1e6);
      case MINUTE -> whole(time % HOUR / MINUTE);
      default -> whole(time / HOUR);
    };
  }

  private @Nullable Object interval(Interval span) {
    if (span.isInfinite()) {
      boolean wraps =
          unit.isWithin(DatePart.MICROSECOND, DatePart.MINUTE) || unit == DatePart.MONTH;
      return wraps ? null : infinity(span.micros());
    }
    int years = span.months() / 12;
    return switch (unit) {
      case DAY -> whole(span.days());
      case MONTH -> whole(span.months() % 12);
      case YEAR -> whole(years);
      case DECADE -> whole(years / 10);
      case CENTURY -> whole(years / 100);
      case MILLENNIUM -> whole(years / 1000);
      case EPOCH -> length(span);
      default -> clock(span.micros());
    };
  }

  /** Here a year has 365.25 days, and any further month 30. */
  private Object length(Interval span) {
    long years = span.months() / 12 * 31_557_600L;
    long months = span.months() % 12 * 2_592_000L;
    long days = span.days() * 86_400L;
    return exact
        ? BigDecimal.valueOf(span.micros(), 6).add(BigDecimal.valueOf(years + months + days))
        : (Object)
            ((double) span.micros() / 1e6 + (double) years + (double) months + (double) days);
  }

  private Object whole(long number) {
    return exact ? BigDecimal.valueOf(number) : (Object) (double) number;
  }

  private Object seconds(long micros) {
    return exact ? BigDecimal.valueOf(micros, 6) : (Object) ((double) micros / 1e6);
  }

  private Object infinity(long sign) {
    double infinity = sign > 0 ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
    return exact ? Numerics.ofNonFinite(infinity) : (Object) infinity;
  }
}
