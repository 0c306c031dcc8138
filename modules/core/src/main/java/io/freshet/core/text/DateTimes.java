package io.freshet.core.text;

import java.time.LocalDate;

/** The units and the range of dates and timestamps, which count from 2000-01-01. */
public final class DateTimes {
  public static final long SECOND = 1_000_000;
  public static final long MINUTE = 60 * SECOND;
  public static final long HOUR = 60 * MINUTE;
  public static final long DAY = 24 * HOUR;

  /** The days from 1970-01-01 to 2000-01-01. */
  public static final long UNIX_DAYS = 10_957;

  private static final long FIRST_DAY = days(LocalDate.of(-4713, 11, 24));
  private static final long END_OF_DATES = days(LocalDate.of(5_874_898, 1, 1));
  private static final long END_OF_TIMESTAMPS = days(LocalDate.of(294_277, 1, 1)) * DAY;

  private DateTimes() {}

  public static boolean isInfinite(long dateOrTimestamp) {
    return dateOrTimestamp == Long.MAX_VALUE || dateOrTimestamp == Long.MIN_VALUE;
  }

  public static boolean isDateInRange(long days) {
    return days >= FIRST_DAY && days < END_OF_DATES;
  }

  public static boolean isTimestampInRange(long micros) {
    return micros >= FIRST_DAY * DAY && micros < END_OF_TIMESTAMPS;
  }

  public static long days(LocalDate date) {
    return date.toEpochDay() - UNIX_DAYS;
  }

  public static LocalDate date(long days) {
    return LocalDate.ofEpochDay(days + UNIX_DAYS);
  }
}
