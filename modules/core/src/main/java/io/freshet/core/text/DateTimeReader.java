package io.freshet.core.text;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.function.LongUnaryOperator;

/**
 * Reads the ISO 8601 spellings of dates, times and timestamps, whose meaning no setting changes.
 * Any other spelling is an error here, even one that PostgreSQL reads.
 */
public final class DateTimeReader {
  private static final int NO_OFFSET = Integer.MIN_VALUE;
  private static final int MAX_LENGTH = 100;

  private final String original;
  private final String text;
  private final String type;
  private int at;
  private long days;
  private long time;
  private int offsetSeconds = NO_OFFSET;

  private DateTimeReader(String original, String type) {
    this.original = original;
    this.text = Blanks.strip(original);
    this.type = type;
    require(text.length() <= MAX_LENGTH);
  }

  static long date(String text) {
    DateTimeReader reader = new DateTimeReader(text, "date");
    if (reader.readTimestamp() && !DateTimes.isDateInRange(reader.days)) {
      throw reader.outOfRange("date");
    }
    return reader.days;
  }

  static long time(String text) {
    DateTimeReader reader = new DateTimeReader(text, "time");
    reader.readTime();
    reader.readOffset();
    reader.require(reader.at == reader.text.length());
    return reader.time;
  }

  static long timestamp(String text) {
    DateTimeReader reader = new DateTimeReader(text, "timestamp");
    return reader.readTimestamp() ? reader.inRange(reader.local()) : reader.days;
  }

  /**
   * Reads a timestamptz.
   *
   * @param toUtc gives the instant of a local timestamp, for text that has no offset
   */
  public static long instant(String text, LongUnaryOperator toUtc) {
    DateTimeReader reader = new DateTimeReader(text, "timestamp with time zone");
    if (!reader.readTimestamp()) {
      return reader.days;
    }
    return reader.inRange(
        reader.offsetSeconds == NO_OFFSET
            ? toUtc.applyAsLong(reader.local())
            : reader.local() - reader.offsetSeconds * DateTimes.SECOND);
  }

  private long local() {
    if (Math.abs(days) > Long.MAX_VALUE / DateTimes.DAY - 2) {
      throw outOfRange("timestamp");
    }
    return days * DateTimes.DAY + time;
  }

  private long inRange(long micros) {
    if (!DateTimes.isTimestampInRange(micros)) {
      throw outOfRange("timestamp");
    }
    return micros;
  }

  /** Reads the whole text, and tells whether it is finite. */
  private boolean readTimestamp() {
    if (text.equalsIgnoreCase("infinity") || text.equalsIgnoreCase("-infinity")) {
      days = text.startsWith("-") ? Long.MIN_VALUE : Long.MAX_VALUE;
      return false;
    }
    int year = number(4, 8);
    int month;
    int day;
    if (at == 8) {
      day = year % 100;
      month = year / 100 % 100;
      year /= 10_000;
    } else {
      require(accept("-"));
      month = number(1, 2);
      require(accept("-"));
      day = number(1, 2);
    }
    if (isDigit(at + 1) && (accept(" ") || accept("T"))) {
      readTime();
      readOffset();
    }
    boolean beforeChrist = accept(" BC");
    require(at == text.length());
    if (year == 0) {
      throw outOfRange("date/time field value");
    }
    try {
      days = DateTimes.days(LocalDate.of(beforeChrist ? 1 - year : year, month, day));
    } catch (DateTimeException e) {
      throw outOfRange("date/time field value");
    }
    return true;
  }

  private void readTime() {
    int hour = number(1, 2);
    require(accept(":"));
    int minute = number(1, 2);
    int second = 0;
    long fraction = 0;
    if (accept(":")) {
      second = number(1, 2);
      if (accept(".")) {
        fraction = fraction();
      }
    }
    time = hour * DateTimes.HOUR + minute * DateTimes.MINUTE + second * DateTimes.SECOND + fraction;
    if (minute > 59 || second > 60 || time > DateTimes.DAY) {
      throw outOfRange("date/time field value");
    }
  }

  private long fraction() {
    int start = at;
    while (isDigit(at)) {
      at++;
    }
    require(at > start);
    if (at - start > 6) {
      return (long) Math.rint(Double.parseDouble(text.substring(start - 1, at)) * 1e6);
    }
    long micros = Long.parseLong(text, start, at, 10);
    for (int digits = at - start; digits < 6; digits++) {
      micros *= 10;
    }
    return micros;
  }

  private void readOffset() {
    if (at == text.length()) {
      return;
    }
    int sign = accept("+") || accept(" +") ? 1 : accept("-") || accept(" -") ? -1 : 0;
    if (sign == 0) {
      if (accept("Z") || accept(" UTC") || accept(" GMT")) {
        offsetSeconds = 0;
      }
      return;
    }
    int start = at;
    int hours = number(1, 4);
    int minutes = 0;
    int seconds = 0;
    if (at - start > 2) {
      minutes = hours % 100;
      hours /= 100;
    } else if (accept(":")) {
      minutes = number(2, 2);
      seconds = accept(":") ? number(2, 2) : 0;
    }
    if (hours > 15 || minutes > 59 || seconds > 59) {
      throw outOfRange("time zone displacement");
    }
    offsetSeconds = sign * (hours * 3600 + minutes * 60 + seconds);
  }

  private int number(int fewest, int most) {
    int start = at;
    int value = 0;
    while (isDigit(at) && at - start < most) {
      value = value * 10 + text.charAt(at++) - '0';
    }
    require(at - start >= fewest && !isDigit(at));
    return value;
  }

  private boolean isDigit(int index) {
    return index < text.length() && text.charAt(index) >= '0' && text.charAt(index) <= '9';
  }

  private boolean accept(String word) {
    boolean found = text.regionMatches(true, at, word, 0, word.length());
    at += found ? word.length() : 0;
    return found;
  }

  private void require(boolean condition) {
    if (!condition) {
      throw InvalidValueException.unusual(type, original);
    }
  }

  private InvalidValueException outOfRange(String what) {
    return new InvalidValueException(what + " out of range: \"" + original + "\"");
  }
}
