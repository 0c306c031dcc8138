package io.freshet.sql.function;

import static io.freshet.core.text.DateTimes.DAY;
import static io.freshet.core.text.DateTimes.HOUR;
import static io.freshet.core.text.DateTimes.MINUTE;
import static io.freshet.core.text.DateTimes.SECOND;
import static io.freshet.core.text.DateTimes.isInfinite;

import io.freshet.core.text.DateTimes;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Interval;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.List;

/** The operators on dates, times and intervals, and the functions that make them. */
final class DateFunctions {
  private DateFunctions() {}

  static void register(FunctionTable.Section table) {
    dates(table);
    timestamps(table, "timestamp");
    timestamps(table, "timestamptz");
    intervals(table);
    zones(table);
    constructors(table);
  }

  /** An operator in both orders of its arguments. */
  private static void commutative(
      FunctionTable.Section table,
      String form,
      String left,
      String right,
      FunctionTable.Binding binding) {
    table.bound(form.formatted(left + ", " + right), binding);
    table.bound(form.formatted(right + ", " + left), site -> binding.bind(site.swapped()));
  }

  private static void dates(FunctionTable.Section table) {
    commutative(table, "+(%s): date", "date", "int", site -> site.binary(Timestamps::plusDays));
    table.binary("-(date, int): date", (Long date, Long days) -> Timestamps.plusDays(date, -days));
    table.binary(
        "-(date, date): int",
        (Long a, Long b) -> {
          if (isInfinite(a) || isInfinite(b)) {
            throw new EvaluationException("cannot subtract infinite dates");
          }
          return a - b;
        });
    commutative(table, "+(%s): timestamp", "date", "interval", DateFunctions::shift);
    table.bound("-(date, interval): timestamp", DateFunctions::shift);
    commutative(
        table,
        "+(%s): timestamp",
        "date",
        "time",
        site ->
            site.binary(
                (Long date, Long time) ->
                    Timestamps.plus(Timestamps.ofDate(date), new Interval(0, 0, time), null)));
    commutative(table, "+(%s): time", "time", "interval", DateFunctions::shiftTime);
    table.bound("-(time, interval): time", DateFunctions::shiftTime);
    table.total().binary("-(time, time): interval", (Long a, Long b) -> new Interval(0, 0, a - b));
    table.total().unary("isfinite(date): boolean", (Long date) -> !isInfinite(date));
  }

  private static void timestamps(FunctionTable.Section table, String type) {
    commutative(table, "+(%s): " + type, type, "interval", DateFunctions::shift);
    table.bound("-(" + type + ", interval): " + type, DateFunctions::shift);
    table.bound(
        "-(" + type + ", " + type + "): interval",
        site -> {
          boolean infinities = site.traits().since(17);
          return site.binary((Long a, Long b) -> Timestamps.minus(a, b, infinities));
        });
    table.bound("age(" + type + ", " + type + "): interval", DateFunctions::age);
    table.total().unary("isfinite(" + type + "): boolean", (Long value) -> !isInfinite(value));
  }

  private static Evaluator shift(Site site) {
    boolean back = site.name().equals("-");
    boolean date = site.type(0).kind() == Type.Kind.DATE;
    Zone zone = site.type(0).kind() == Type.Kind.TIMESTAMPTZ ? site.traits().zone() : null;
    return site.binary(
        (Long value, Interval span) ->
            Timestamps.plus(
                date ? Timestamps.ofDate(value) : value,
                back ? Intervals.negate(span) : span,
                zone));
  }

  private static Evaluator shiftTime(Site site) {
    boolean back = site.name().equals("-");
    return site.binary(
        (Long time, Interval span) -> {
          if (span.isInfinite()) {
            throw new EvaluationException(
                back
                    ? "cannot subtract infinite interval from time"
                    : "cannot add infinite interval to time");
          }
          return Math.floorMod(back ? time - span.micros() : time + span.micros(), DAY);
        });
  }

  private static Evaluator age(Site site) {
    Zone zone = site.type(0).kind() == Type.Kind.TIMESTAMPTZ ? site.traits().zone() : Zone.UTC;
    boolean infinities = site.traits().since(17);
    return site.binary(
        (Long a, Long b) -> {
          if (isInfinite(a) || isInfinite(b)) {
            if (!infinities) {
              throw Timestamps.outOfRange();
            }
            return Timestamps.minus(a, b, true);
          }
          return a < b
              ? Intervals.negate(age(zone.toLocal(b), zone.toLocal(a)))
              : age(zone.toLocal(a), zone.toLocal(b));
        });
  }

  /** Subtracts field by field. A borrowed month is as long as that of the earlier date. */
  private static Interval age(long later, long earlier) {
    LocalDate to = DateTimes.date(Math.floorDiv(later, DAY));
    LocalDate from = DateTimes.date(Math.floorDiv(earlier, DAY));
    long time = Math.floorMod(later, DAY) - Math.floorMod(earlier, DAY);
    int days = to.getDayOfMonth() - from.getDayOfMonth() - (time < 0 ? 1 : 0);
    int months = 12 * (to.getYear() - from.getYear()) + to.getMonthValue() - from.getMonthValue();
    for (; days < 0; days += from.lengthOfMonth()) {
      months--;
    }
    return new Interval(months, days, Math.floorMod(time, DAY));
  }

  private static void intervals(FunctionTable.Section table) {
    table.binary("+(interval, interval): interval", Intervals::add);
    table.binary("-(interval, interval): interval", Intervals::subtract);
    table.unary("-(interval): interval", Intervals::negate);
    commutative(
        table,
        "*(%s): interval",
        "interval",
        "float8",
        site -> {
          boolean infinities = site.traits().since(17);
          return site.binary(
              (Interval span, Double factor) -> {
                if (factor.isInfinite() && !infinities) {
                  throw Intervals.outOfRange();
                }
                return Intervals.multiply(span, factor);
              });
        });
    table.binary("/(interval, float8): interval", Intervals::divide);
    table.unary(
        "justify_hours(interval): interval",
        (Interval span) -> Intervals.justify(span, true, false));
    table.unary(
        "justify_days(interval): interval",
        (Interval span) -> Intervals.justify(span, false, true));
    table.unary(
        "justify_interval(interval): interval",
        (Interval span) -> Intervals.justify(span, true, true));
    table.total().unary("isfinite(interval): boolean", (Interval span) -> !span.isInfinite());
  }

  private static void zones(FunctionTable.Section table) {
    table.bound(
        "timezone(text, timestamptz): timestamp",
        site -> {
          Zone zone = site.traits().zone(site.constant(0, "time zone"));
          return site.binary((String name, Long instant) -> Timestamps.toLocal(instant, zone));
        });
    table.bound(
        "timezone(text, timestamp): timestamptz",
        site -> {
          Zone zone = site.traits().zone(site.constant(0, "time zone"));
          return site.binary((String name, Long local) -> Timestamps.toInstant(local, zone));
        });
    table.binary(
        "timezone(interval, timestamptz): timestamp",
        (Interval zone, Long value) -> displace(value, zone, 1));
    table.binary(
        "timezone(interval, timestamp): timestamptz",
        (Interval zone, Long value) -> displace(value, zone, -1));
  }

  private static long displace(long value, Interval zone, int direction) {
    if (isInfinite(value)) {
      return value;
    }
    if (zone.months() != 0 || zone.days() != 0) {
      throw new EvaluationException(
          "interval time zone \"%s\" must %s"
              .formatted(
                  ValueText.format(zone, Type.INTERVAL),
                  zone.isInfinite() ? "be finite" : "not include months or days"));
    }
    return Timestamps.checked(value + (int) (zone.micros() / SECOND) * SECOND * direction);
  }

  private static void constructors(FunctionTable.Section table) {
    table.ternary("make_date(int, int, int): date", DateFunctions::makeDate);
    table.ternary("make_time(int, int, float8): time", DateFunctions::makeTime);
    String fields = "(int, int, int, int, int, float8): ";
    table.bound("make_timestamp" + fields + "timestamp", site -> makeTimestamp(site, Zone.UTC));
    table.bound(
        "make_timestamptz" + fields + "timestamptz",
        site -> makeTimestamp(site, site.traits().zone()));
    List<String> parts = List.of("int", "int", "int", "int", "int", "int", "float8");
    for (int count = 1; count <= parts.size(); count++) {
      table.bound(
          "make_interval(" + String.join(", ", parts.subList(0, count)) + "): interval",
          site -> site.strict(DateFunctions::makeInterval));
    }
    table.unary("to_timestamp(float8): timestamptz", DateFunctions::ofUnixSeconds);
  }

  private static long makeDate(Long year, Long month, Long day) {
    long astronomical = year < 0 ? year + 1 : year;
    String fields = "%d-%02d-%02d".formatted(year, month, day);
    if (year == 0
        || year == Integer.MIN_VALUE
        || month < 1
        || month > 12
        || !YearMonth.of((int) (astronomical % 400), month.intValue()).isValidDay(day.intValue())) {
      throw new EvaluationException("date field value out of range: " + fields);
    }
    long days =
        Math.abs(astronomical) > LocalDate.MAX.getYear()
            ? Long.MAX_VALUE
            : DateTimes.days(LocalDate.of((int) astronomical, month.intValue(), day.intValue()));
    if (!DateTimes.isDateInRange(days)) {
      throw new EvaluationException("date out of range: " + fields);
    }
    return days;
  }

  private static long makeTime(Long hour, Long minute, Double second) {
    double micros = Math.rint(second * 1e6);
    long time = hour * HOUR + minute * MINUTE + (long) micros;
    if (hour < 0
        || hour > 24
        || minute < 0
        || minute > 59
        || !(micros >= 0 && micros <= 6e7)
        || time > DAY) {
      throw new EvaluationException(
          "time field value out of range: %d:%02d:%s"
              .formatted(hour, minute, ValueText.format(second, Type.DOUBLE)));
    }
    return time;
  }

  private static Evaluator makeTimestamp(Site site, Zone zone) {
    return site.strict(
        all -> {
          long date = makeDate((Long) all.get(0), (Long) all.get(1), (Long) all.get(2));
          long time = makeTime((Long) all.get(3), (Long) all.get(4), (Double) all.get(5));
          return Timestamps.toInstant(Timestamps.checked(Timestamps.ofDate(date) + time), zone);
        });
  }

  /** Takes years, months, weeks, days, hours, minutes and seconds, or the first few of those. */
  private static Interval makeInterval(List<Object> parts) {
    long[] whole = new long[6];
    Arrays.setAll(whole, i -> i < parts.size() ? (Long) parts.get(i) : 0);
    double seconds = parts.size() > whole.length ? (Double) parts.get(whole.length) : 0;
    Interval days = Intervals.of(whole[0] * 12 + whole[1], whole[2] * 7 + whole[3], () -> 0);
    double micros =
        Math.rint(Arithmetic.checkFloat(seconds * 1e6, Double.isInfinite(seconds), true));
    if (!(Math.abs(micros) < 0x1p63)) {
      throw Intervals.outOfRange();
    }
    return Intervals.of(
        days.months(),
        days.days(),
        () -> Math.addExact(whole[4] * HOUR + whole[5] * MINUTE, (long) micros));
  }

  private static long ofUnixSeconds(Double seconds) {
    if (seconds.isNaN()) {
      throw new EvaluationException("timestamp cannot be NaN");
    }
    long micros = (long) Math.rint((seconds - DateTimes.UNIX_DAYS * 86_400.0) * 1e6);
    return seconds.isInfinite() ? micros : Timestamps.checked(micros);
  }
}
