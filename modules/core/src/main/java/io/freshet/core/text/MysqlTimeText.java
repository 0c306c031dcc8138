package io.freshet.core.text;

import java.time.YearMonth;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the dates and times that only MySQL has: those that name no day of the calendar, which stay
 * text, and times that are negative or longer than a day.
 */
final class MysqlTimeText {
  private static final Pattern DAY = Pattern.compile("(\\d{4})-(\\d\\d)-(\\d\\d)(?: [\\d:.]++)?");
  private static final Pattern TIME =
      Pattern.compile("(-?)(\\d{1,3}):([0-5]\\d):([0-5]\\d)(?:\\.(\\d{1,6}))?");

  private MysqlTimeText() {}

  /** Whether the text has the form of a date, but a zero part or a day that its month lacks. */
  static boolean namesNoDay(String text) {
    Matcher date = DAY.matcher(text);
    if (!date.matches()) {
      return false;
    }
    int year = Integer.parseInt(date.group(1));
    int month = Integer.parseInt(date.group(2));
    int day = Integer.parseInt(date.group(3));
    return month <= 12
        && day <= 31
        && (year == 0 || month == 0 || !YearMonth.of(year, month).isValidDay(day));
  }

  static long time(String text) {
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      return DateTimeReader.time(text);
    }
    String fraction = time.group(5) == null ? "" : time.group(5);
    long micros =
        Long.parseLong(time.group(2)) * DateTimes.HOUR
            + Long.parseLong(time.group(3)) * DateTimes.MINUTE
            + Long.parseLong(time.group(4)) * DateTimes.SECOND
            + Long.parseLong(fraction + "0".repeat(6 - fraction.length()));
    return time.group(1).isEmpty() ? micros : -micros;
  }
}
