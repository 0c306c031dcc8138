package io.freshet.sql.function.mysql;

import static io.freshet.sql.function.mysql.MysqlFunctions.argumentType;
import static io.freshet.sql.function.mysql.MysqlFunctions.constant;
import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import io.freshet.core.text.DateTimes;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.function.mysql.MysqlFunctions.Body;
import io.freshet.sql.plan.Expression.Call;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.WeekFields;
import java.time.zone.ZoneRules;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/** Functions of dates and times. Unless they convert, they take a DATETIME. */
final class TimeFunctions {
  private static final LocalDateTime ORIGIN = LocalDateTime.of(2000, 1, 1, 0, 0);

  /** What TO_DAYS gives for the day from which dates count. */
  private static final long ORIGIN_DAYS = 730_485;

  private static final int LAST_YEAR = 9999;

  private static final Map<String, Long> MICROS =
      Map.of(
          "microsecond", 1L,
          "second", DateTimes.SECOND,
          "minute", DateTimes.MINUTE,
          "hour", DateTimes.HOUR,
          "day", DateTimes.DAY,
          "week", 7 * DateTimes.DAY);
  private static final Map<String, Long> MONTHS = Map.of("month", 1L, "quarter", 3L, "year", 12L);

  private TimeFunctions() {}

  static void register(MysqlFunctions table) {
    table.total("datetime", TimeFunctions::toDatetime);
    table.partial("nonzero", call -> a -> nonZero(a[0]));
    table.partial("date", call -> a -> day(a[0]));
    table.partial("time", call -> a -> Math.floorMod(micros(a[0]), DateTimes.DAY));
    table.partial("round_time", TimeFunctions::round);
    table.total("year", call -> field(0, 4, LocalDateTime::getYear));
    table.total("month", call -> field(5, 7, LocalDateTime::getMonthValue));
    table.total("day", call -> field(8, 10, LocalDateTime::getDayOfMonth));
    table.total("hour", call -> a -> Math.abs((Long) a[0]) / DateTimes.HOUR);
    table.total("minute", call -> a -> Math.abs((Long) a[0]) / DateTimes.MINUTE % 60);
    table.total("second", call -> a -> Math.abs((Long) a[0]) / DateTimes.SECOND % 60);
    table.total("microsecond", call -> a -> Math.abs((Long) a[0]) % DateTimes.SECOND);
    table.total("time_to_sec", call -> a -> (Long) a[0] / DateTimes.SECOND);
    table.partial("quarter", call -> part(time -> (time.getMonthValue() + 2) / 3));
    table.partial("dayofweek", call -> part(time -> time.getDayOfWeek().getValue() % 7 + 1));
    table.partial("weekday", call -> part(time -> time.getDayOfWeek().getValue() - 1));
    table.partial("dayofyear", call -> part(LocalDateTime::getDayOfYear));
    table.partial("week", call -> a -> (long) week(moment(a[0]), ((Long) a[1]).intValue()));
    table.partial("yearweek", call -> a -> yearWeek(moment(a[0]), ((Long) a[1]).intValue()));
    table.partial("to_days", call -> a -> day(a[0]) + ORIGIN_DAYS);
    table.partial("datediff", call -> a -> day(a[0]) - day(a[1]));
    table.partial("last_day", call -> a -> lastDay(moment(a[0]).toLocalDate()));
    table.partial("unix_timestamp", TimeFunctions::unixTime);
    table.partial("date_add", call -> shift(call, 1));
    table.partial("date_sub", call -> shift(call, -1));
    table.partial("timestampdiff", TimeFunctions::difference);
    table.partial("date_format", call -> a -> TimeText.format(moment(a[0]), (String) a[1]));
  }

  /** What the source makes of a zero date depends on its mode and its version. */
  private static long micros(Object datetime) {
    if (datetime instanceof Long micros) {
      return micros;
    }
    throw new EvaluationException(
        "the view computes with the zero or invalid date '%s'; leave such rows out with WHERE, or use REFRESH COMPLETE"
            .formatted(datetime));
  }

  private static Object nonZero(Object date) {
    return date instanceof String text && text.matches("[-0 :.]*") ? (Object) micros(date) : date;
  }

  static LocalDateTime moment(Object datetime) {
    long micros = micros(datetime);
    return ORIGIN
        .plusSeconds(Math.floorDiv(micros, DateTimes.SECOND))
        .plusNanos(Math.floorMod(micros, DateTimes.SECOND) * 1000L);
  }

  private static long day(Object datetime) {
    return Math.floorDiv(micros(datetime), DateTimes.DAY);
  }

  private static long lastDay(LocalDate date) {
    return DateTimes.days(date.withDayOfMonth(date.lengthOfMonth()));
  }

  /** The microseconds of one step in the last digit of a type's seconds. */
  private static long tick(Type type) {
    return LongMath.pow(10, 6 - MysqlTypes.scale(type));
  }

  /** Drops the digits that the result lacks. A TIMESTAMP comes with the name of its zone. */
  private static Body toDatetime(Call call) {
    long unit = argumentType(call).kind() == Type.Kind.DATE ? DateTimes.DAY : 1;
    long tick = tick(call.type());
    int fraction = MysqlTypes.scale(call.type());
    ZoneRules zone =
        (call.arguments().size() > 1 ? ZoneId.of(constant(call, 1)) : ZoneOffset.UTC).getRules();
    return a -> {
      if (a[0] instanceof String text) {
        String whole = text + "0000-00-00 00:00:00.000000".substring(text.length());
        return whole.substring(0, fraction == 0 ? 19 : 20 + fraction);
      }
      long micros = (Long) a[0] * unit;
      long second = Math.floorDiv(micros, DateTimes.SECOND) + DateTimes.UNIX_DAYS * 86_400;
      micros += zone.getOffset(Instant.ofEpochSecond(second)).getTotalSeconds() * DateTimes.SECOND;
      return micros - Math.floorMod(micros, tick);
    };
  }

  private static Body round(Call call) {
    long tick = tick(call.type());
    return a -> {
      long rounded = Math.floorDiv(micros(a[0]) + tick / 2, tick) * tick;
      return moment(rounded).getYear() > LAST_YEAR ? null : rounded;
    };
  }

  /** A part that a zero date has too, at these places of its text. */
  private static Body field(int start, int end, ToIntFunction<LocalDateTime> part) {
    return a ->
        a[0] instanceof String text
            ? Long.parseLong(text, start, end, 10)
            : (long) part.applyAsInt(moment(a[0]));
  }

  private static Body part(ToIntFunction<LocalDateTime> part) {
    return a -> (long) part.applyAsInt(moment(a[0]));
  }

  /**
   * A mode's bits say: weeks start on Monday; there is no week 0; week 1 is found the other way.
   */
  private static WeekFields weeks(int mode) {
    boolean monday = (mode & 1) != 0;
    boolean fourDays = monday == ((mode & 4) == 0);
    return WeekFields.of(monday ? DayOfWeek.MONDAY : DayOfWeek.SUNDAY, fourDays ? 4 : 7);
  }

  static int week(LocalDateTime time, int mode) {
    return time.get((mode & 2) == 0 ? weeks(mode).weekOfYear() : weeks(mode).weekOfWeekBasedYear());
  }

  static long yearWeek(LocalDateTime time, int mode) {
    return time.get(weeks(mode).weekBasedYear()) * 100L + week(time, mode | 2);
  }

  private static Body unixTime(Call call) {
    int scale = MysqlTypes.scale(call.type());
    Function<BigDecimal, Object> fit = Decimals.fitting(call.type());
    return a ->
        fit.apply(
            BigDecimal.valueOf(micros(a[0]) + DateTimes.UNIX_DAYS * DateTimes.DAY, 6)
                .setScale(scale, RoundingMode.DOWN));
  }

  /** A result beyond the year 9999, or before the year 0, is NULL. */
  private static Body shift(Call call, int sign) {
    String unit = constant(call, 2);
    Long months = MONTHS.get(unit);
    long step = sign * (months != null ? months : requireNonNull(MICROS.get(unit)));
    long most = months != null ? 12L * (LAST_YEAR + 1) : 366L * (LAST_YEAR + 1) * DateTimes.DAY;
    boolean date = call.type().kind() == Type.Kind.DATE;
    return a -> {
      long start = micros(a[0]);
      long distance = LongMath.saturatedMultiply((Long) a[1], step);
      if (distance > most || distance < -most) {
        return null;
      }
      long end =
          months == null
              ? start + distance
              : DateTimes.days(moment(start).toLocalDate().plusMonths(distance)) * DateTimes.DAY
                  + Math.floorMod(start, DateTimes.DAY);
      int year = moment(end).getYear();
      if (year == 0) {
        throw new EvaluationException("a date is moved into the year 0");
      }
      return year < 0 || year > LAST_YEAR ? null : (Object) (date ? day(end) : end);
    };
  }

  private static Body difference(Call call) {
    String unit = constant(call, 2);
    Long months = MONTHS.get(unit);
    if (months == null) {
      long micros = requireNonNull(MICROS.get(unit));
      return a -> (micros(a[1]) - micros(a[0])) / micros;
    }
    // With months of one length, a month is whole once the same day and time have come again.
    long month = 32 * DateTimes.DAY;
    ToLongFunction<Object> place =
        datetime -> {
          LocalDateTime time = moment(datetime);
          return (time.getYear() * 12L + time.getMonthValue()) * month
              + time.getDayOfMonth() * DateTimes.DAY
              + Math.floorMod(micros(datetime), DateTimes.DAY);
        };
    return a -> (place.applyAsLong(a[1]) - place.applyAsLong(a[0])) / month / months;
  }
}
