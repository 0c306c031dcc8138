package io.freshet.core.text;

import io.freshet.core.value.Interval;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Intervals in the {@code postgres} style: whole numbers of units, then a time. */
final class IntervalText {
  private static final Pattern PART =
      Pattern.compile(
          "([+-]?)([0-9]++)(?::([0-5][0-9])(?::([0-5][0-9])(?:\\.([0-9]{1,6}))?)?$| ?([a-z]++)(?: ++|$))");
  private static final int MAX_LENGTH = 200;

  private enum Unit {
    YEAR(12, 0, 0),
    MONTH(1, 0, 0),
    WEEK(0, 7, 0),
    DAY(0, 1, 0),
    HOUR(0, 0, DateTimes.HOUR),
    MINUTE(0, 0, DateTimes.MINUTE),
    SECOND(0, 0, DateTimes.SECOND);

    final int months;
    final int days;
    final long micros;

    Unit(int months, int days, long micros) {
      this.months = months;
      this.days = days;
      this.micros = micros;
    }
  }

  private IntervalText() {}

  static Interval parse(String text) {
    String lower = Blanks.strip(text).toLowerCase(Locale.ROOT);
    if (lower.isEmpty() || lower.length() > MAX_LENGTH) {
      throw InvalidValueException.unusual("interval", text);
    }
    try {
      return switch (lower) {
        case "infinity" -> Interval.INFINITY;
        case "-infinity" -> Interval.NEGATIVE_INFINITY;
        default -> parseParts(lower, text);
      };
    } catch (ArithmeticException | NumberFormatException e) {
      throw new InvalidValueException("interval field value out of range: \"" + text + "\"");
    }
  }

  private static Interval parseParts(String lower, String text) {
    long months = 0;
    long days = 0;
    long micros = 0;
    Set<Unit> seen = EnumSet.noneOf(Unit.class);
    Matcher part = PART.matcher(lower);
    for (int at = 0; at < lower.length(); at = part.end()) {
      if (!part.region(at, lower.length()).lookingAt()) {
        throw InvalidValueException.unusual("interval", text);
      }
      int sign = part.group(1).equals("-") ? -1 : 1;
      long count = sign * Long.parseLong(part.group(2));
      if (part.group(6) == null) {
        if (!Collections.disjoint(seen, EnumSet.range(Unit.HOUR, Unit.SECOND))) {
          throw InvalidValueException.unusual("interval", text);
        }
        micros = Math.addExact(Math.multiplyExact(count, DateTimes.HOUR), sign * belowHours(part));
      } else {
        Unit unit = unit(part.group(6));
        if (unit == null || !seen.add(unit)) {
          throw InvalidValueException.unusual("interval", text);
        }
        months += Math.toIntExact(Math.multiplyExact(count, unit.months));
        days += Math.toIntExact(Math.multiplyExact(count, unit.days));
        micros = Math.addExact(micros, Math.multiplyExact(count, unit.micros));
      }
    }
    return new Interval(Math.toIntExact(months), Math.toIntExact(days), micros);
  }

  private static long belowHours(Matcher time) {
    long micros = Long.parseLong(time.group(3)) * DateTimes.MINUTE;
    if (time.group(4) != null) {
      micros += Long.parseLong(time.group(4)) * DateTimes.SECOND;
    }
    if (time.group(5) != null) {
      micros += Long.parseLong((time.group(5) + "00000").substring(0, 6));
    }
    return micros;
  }

  private static @Nullable Unit unit(String word) {
    return switch (word) {
      case "year", "years" -> Unit.YEAR;
      case "mon", "mons", "month", "months" -> Unit.MONTH;
      case "week", "weeks" -> Unit.WEEK;
      case "day", "days" -> Unit.DAY;
      case "hour", "hours" -> Unit.HOUR;
      case "min", "mins", "minute", "minutes" -> Unit.MINUTE;
      case "sec", "secs", "second", "seconds" -> Unit.SECOND;
      default -> null;
    };
  }

  static String format(Interval interval) {
    if (interval.isInfinite()) {
      return interval.micros() < 0 ? "-infinity" : "infinity";
    }
    StringBuilder out = new StringBuilder();
    boolean afterNegative = append(out, interval.months() / 12, "year", false);
    afterNegative = append(out, interval.months() % 12, "mon", afterNegative);
    afterNegative = append(out, interval.days(), "day", afterNegative);
    if (out.isEmpty() || interval.micros() != 0) {
      out.append(out.isEmpty() ? "" : " ");
      out.append(interval.micros() < 0 ? "-" : afterNegative ? "+" : "");
      DateTimeText.appendTime(out, interval.micros());
    }
    return out.toString();
  }

  /** Appends a part unless it is zero, and tells whether the last part written is negative. */
  private static boolean append(StringBuilder out, int count, String unit, boolean afterNegative) {
    if (count == 0) {
      return afterNegative;
    }
    out.append(out.isEmpty() ? "" : " ").append(afterNegative && count > 0 ? "+" : "");
    out.append(count).append(' ').append(unit).append(count == 1 ? "" : "s");
    return count < 0;
  }
}
