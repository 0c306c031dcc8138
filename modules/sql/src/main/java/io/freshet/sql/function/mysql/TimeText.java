package io.freshet.sql.function.mysql;

import io.freshet.core.text.DateTimes;
import io.freshet.core.value.Type;
import io.freshet.sql.function.mysql.MysqlFunctions.Body;
import java.time.LocalDateTime;
import java.util.Locale;

/** Writes dates and times as MySQL does under the locale en_US. */
final class TimeText {
  private TimeText() {}

  /** Writes a DATE, DATETIME or TIME with all the digits of its type. */
  static Body writer(Type type) {
    int digits = MysqlTypes.scale(type);
    int dropped = digits == 0 ? 7 : 6 - digits;
    return a -> {
      if (a[0] instanceof String zero) {
        return zero;
      }
      long value = (Long) a[0];
      if (type.kind() == Type.Kind.DATE) {
        return DateTimes.date(value).toString();
      }
      String text =
          type.kind() == Type.Kind.TIME
              ? time(value)
              : format(TimeFunctions.moment(value), "%Y-%m-%d %T.%f");
      return text.substring(0, text.length() - dropped);
    };
  }

  private static String time(long micros) {
    long size = Math.abs(micros);
    return (micros < 0 ? "-" : "")
        + pad(size / DateTimes.HOUR, 2)
        + format(TimeFunctions.moment(size), ":%i:%s.%f");
  }

  /** DATE_FORMAT. */
  static String format(LocalDateTime time, String format) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < format.length(); i++) {
      char c = format.charAt(i);
      text.append(c == '%' && i + 1 < format.length() ? field(time, format.charAt(++i)) : c);
    }
    return text.toString();
  }

  private static Object field(LocalDateTime time, char letter) {
    int hour = (time.getHour() + 11) % 12 + 1;
    return switch (letter) {
      case 'Y' -> pad(time.getYear(), 4);
      case 'y' -> pad(time.getYear() % 100, 2);
      case 'm' -> pad(time.getMonthValue(), 2);
      case 'c' -> time.getMonthValue();
      case 'M' -> name(time.getMonth());
      case 'b' -> name(time.getMonth()).substring(0, 3);
      case 'd' -> pad(time.getDayOfMonth(), 2);
      case 'e' -> time.getDayOfMonth();
      case 'D' -> ordinal(time.getDayOfMonth());
      case 'j' -> pad(time.getDayOfYear(), 3);
      case 'W' -> name(time.getDayOfWeek());
      case 'a' -> name(time.getDayOfWeek()).substring(0, 3);
      case 'w' -> time.getDayOfWeek().getValue() % 7;
      case 'U', 'u', 'V', 'v' -> pad(TimeFunctions.week(time, "UuVv".indexOf(letter)), 2);
      case 'X', 'x' -> pad(TimeFunctions.yearWeek(time, "Xx".indexOf(letter)) / 100, 4);
      case 'H' -> pad(time.getHour(), 2);
      case 'k' -> time.getHour();
      case 'h', 'I' -> pad(hour, 2);
      case 'l' -> hour;
      case 'p' -> time.getHour() < 12 ? "AM" : "PM";
      case 'i' -> pad(time.getMinute(), 2);
      case 'S', 's' -> pad(time.getSecond(), 2);
      case 'f' -> pad(time.getNano() / 1000, 6);
      case 'T' -> format(time, "%H:%i:%s");
      case 'r' -> format(time, "%h:%i:%s %p");
      default -> letter;
    };
  }

  private static String name(Enum<?> monthOrDay) {
    String name = monthOrDay.name();
    return name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT);
  }

  private static String ordinal(int day) {
    int last = day / 10 == 1 ? 0 : day % 10;
    return day + (last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th");
  }

  private static String pad(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }
}
