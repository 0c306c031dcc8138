package io.freshet.mysql.value;

import io.freshet.core.text.DateTimes;
import io.freshet.core.value.Type;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.Locale;

/**
 * Makes values of dates and times. One that no calendar has is a string, as the server prints it.
 */
public final class Temporals {

  private Temporals() {}

  public static Object date(int year, int month, int day) {
    // The year 0 is no leap year to the server, and targets count it as 1 BC.
    if (year == 0 || month == 0 || day == 0 || day > YearMonth.of(year, month).lengthOfMonth()) {
      return String.format(Locale.ROOT, "%04d-%02d-%02d", year, month, day);
    }
    return LocalDate.of(year, month, day).toEpochDay() - DateTimes.UNIX_DAYS;
  }

  public static Object dateTime(int year, int month, int day, long time, Type type) {
    Object date = date(year, month, day);
    return date instanceof Long days
        ? (Object) (days * DateTimes.DAY + time)
        : date + " " + clock(time, type.modifiers().isEmpty() ? 0 : type.modifiers().get(0));
  }

  /** A TIMESTAMP, from microseconds since 1970. */
  public static Object instant(long micros, Type type) {
    return micros == 0
        ? dateTime(0, 0, 0, 0, type)
        : (Object) (micros - DateTimes.UNIX_DAYS * DateTimes.DAY);
  }

  public static long time(long hours, long minutes, long seconds, long micros) {
    return (hours * 3600 + minutes * 60 + seconds) * DateTimes.SECOND + micros;
  }

  /** A time that is not negative, with so many digits of a second. */
  public static String clock(long time, int digits) {
    long seconds = time / DateTimes.SECOND;
    String text =
        String.format(
            Locale.ROOT,
            "%02d:%02d:%02d.%06d",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60,
            time % DateTimes.SECOND);
    return text.substring(0, text.length() - (digits == 0 ? 7 : 6 - digits));
  }
}
