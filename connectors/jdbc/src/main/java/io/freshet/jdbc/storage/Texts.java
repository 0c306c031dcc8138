package io.freshet.jdbc.storage;

import io.freshet.core.text.DateTimes;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Values as PostgreSQL prints them, and MySQL's odd dates and times as MySQL does. */
public final class Texts {
  private static final Pattern TIME =
      Pattern.compile("(-?)(\\d+):(\\d\\d):(\\d\\d(?:\\.\\d{1,6})?)");
  private static final Pattern DATE = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)( [\\d:.]+)?");

  private Texts() {}

  public static String format(Object value, Type type) {
    if (value instanceof String text) {
      return text;
    } else if (type.kind() == Type.Kind.TIME) {
      long micros = (Long) value;
      return (micros < 0 ? "-" : "") + ValueText.format(Math.abs(micros), Type.TIME);
    }
    return ValueText.format(value, type);
  }

  public static Object parse(String text, Type type) {
    return switch (type.kind()) {
      case TIME -> time(text);
      case DATE, TIMESTAMP, TIMESTAMPTZ ->
          type.dialect() == Dialect.MYSQL && isInvalidDate(text)
              ? text
              : ValueText.parse(text, type);
      default -> ValueText.parse(text, type);
    };
  }

  private static long time(String text) {
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      throw new IllegalArgumentException("not a time");
    }
    long micros =
        Long.parseLong(time.group(2)) * DateTimes.HOUR
            + Long.parseLong(time.group(3)) * DateTimes.MINUTE
            + new BigDecimal(time.group(4)).movePointRight(6).longValueExact();
    return time.group(1).isEmpty() ? micros : -micros;
  }

  private static boolean isInvalidDate(String text) {
    Matcher date = DATE.matcher(text);
    try {
      return date.matches() && LocalDate.parse(date.group(1)).getYear() == 0;
    } catch (DateTimeException noSuchDay) {
      return true;
    }
  }
}
