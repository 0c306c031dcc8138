package io.freshet.sql.order;

import static java.util.Objects.requireNonNull;

import io.freshet.core.text.DateTimes;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import java.time.LocalDate;

/** The keys of those values that MySQL compares unlike PostgreSQL: text and dates. */
final class MysqlKeys {
  private static final long MONTHS = 13;
  private static final long DAYS = 32;

  private MysqlKeys() {}

  static boolean isCollated(Type type) {
    return type.dialect() == Dialect.MYSQL
        && type.collation() != null
        && switch (type.kind()) {
          case TEXT, VARCHAR, CHAR -> true;
          default -> false;
        };
  }

  static boolean isDated(Type type) {
    return type.dialect() == Dialect.MYSQL
        && switch (type.kind()) {
          case DATE, TIMESTAMP, TIMESTAMPTZ -> true;
          default -> false;
        };
  }

  static Weights weights(Type type) {
    return Weights.of(requireNonNull(type.collation()));
  }

  /** A number that sorts by year, month, day and time, so that a zero date has its place too. */
  static long packed(Object value, Type type) {
    if (value instanceof String text) {
      long time = text.length() > 10 ? (Long) ValueText.parse(text.substring(11), Type.TIME) : 0;
      return pack(number(text, 0, 4), number(text, 5, 7), number(text, 8, 10), time);
    }
    long micros = type.kind() == Type.Kind.DATE ? (Long) value * DateTimes.DAY : (Long) value;
    LocalDate date = DateTimes.date(Math.floorDiv(micros, DateTimes.DAY));
    return pack(
        date.getYear(),
        date.getMonthValue(),
        date.getDayOfMonth(),
        Math.floorMod(micros, DateTimes.DAY));
  }

  private static int number(String text, int start, int end) {
    return Integer.parseInt(text, start, end, 10);
  }

  private static long pack(int year, int month, int day, long time) {
    return ((year * MONTHS + month) * DAYS + day) * DateTimes.DAY + time;
  }
}
