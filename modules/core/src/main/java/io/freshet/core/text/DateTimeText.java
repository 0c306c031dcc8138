package io.freshet.core.text;

import java.time.LocalDate;

/** Writes dates, times and timestamps in the ISO style. */
public final class DateTimeText {
  private DateTimeText() {}

  static String date(long days) {
    if (DateTimes.isInfinite(days)) {
      return infinity(days);
    }
    LocalDate date = DateTimes.date(days);
    return withEra(appendDate(new StringBuilder(16), date), date);
  }

  static String time(long micros) {
    return appendTime(new StringBuilder(micros < 0 ? "-" : ""), micros).toString();
  }

  static String timestamp(long micros) {
    return DateTimes.isInfinite(micros) ? infinity(micros) : local(micros, "");
  }

  /** A timestamptz as a clock shows it that is so many seconds ahead of UTC. */
  public static String instant(long micros, int offsetSeconds) {
    return DateTimes.isInfinite(micros)
        ? infinity(micros)
        : local(micros + offsetSeconds * DateTimes.SECOND, offset(offsetSeconds));
  }

  /** An offset from UTC, without the minutes and seconds where they are zero. */
  public static String offset(int seconds) {
    int size = Math.abs(seconds);
    StringBuilder out = pad(new StringBuilder(seconds < 0 ? "-" : "+"), size / 3600, 2);
    if (size % 3600 != 0) {
      pad(out.append(':'), size / 60 % 60, 2);
    }
    if (size % 60 != 0) {
      pad(out.append(':'), size % 60, 2);
    }
    return out.toString();
  }

  private static String local(long micros, String offset) {
    LocalDate date = DateTimes.date(Math.floorDiv(micros, DateTimes.DAY));
    StringBuilder out = appendDate(new StringBuilder(32), date).append(' ');
    return withEra(appendTime(out, Math.floorMod(micros, DateTimes.DAY)).append(offset), date);
  }

  private static String infinity(long value) {
    return value < 0 ? "-infinity" : "infinity";
  }

  private static String withEra(StringBuilder out, LocalDate date) {
    return (date.getYear() > 0 ? out : out.append(" BC")).toString();
  }

  private static StringBuilder appendDate(StringBuilder out, LocalDate date) {
    pad(out, date.getYear() > 0 ? date.getYear() : 1 - date.getYear(), 4).append('-');
    pad(out, date.getMonthValue(), 2).append('-');
    return pad(out, date.getDayOfMonth(), 2);
  }

  /** Appends hours, minutes and seconds, without a sign. */
  static StringBuilder appendTime(StringBuilder out, long micros) {
    pad(out, Math.abs(micros / DateTimes.HOUR), 2).append(':');
    long rest = Math.abs(micros % DateTimes.HOUR);
    pad(out, rest / DateTimes.MINUTE, 2).append(':');
    pad(out, rest / DateTimes.SECOND % 60, 2);
    long fraction = rest % DateTimes.SECOND;
    if (fraction != 0) {
      int width = 6;
      for (; fraction % 10 == 0; fraction /= 10) {
        width--;
      }
      pad(out.append('.'), fraction, width);
    }
    return out;
  }

  private static StringBuilder pad(StringBuilder out, long number, int width) {
    long limit = 10;
    for (int i = 1; i < width; i++, limit *= 10) {
      if (number < limit) {
        out.append('0');
      }
    }
    return out.append(number);
  }
}
