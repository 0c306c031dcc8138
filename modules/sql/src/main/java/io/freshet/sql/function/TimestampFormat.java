package io.freshet.sql.function;

import static io.freshet.core.text.DateTimes.DAY;
import static io.freshet.core.text.DateTimes.HOUR;
import static io.freshet.core.text.DateTimes.MINUTE;
import static io.freshet.core.text.DateTimes.SECOND;

import io.freshet.core.text.DateTimes;
import io.freshet.sql.expression.Evaluator;
import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code to_char} of timestamps. */
final class TimestampFormat {
  /** Every pattern that PostgreSQL knows, so that none is mistaken for text; longest first. */
  private static final String KEYWORDS =
      "A\\.D\\.|A\\.M\\.|AD|AM|B\\.C\\.|BC|CC|DAY|DDD|DD|DY|D|FF[1-6]|FX|HH24|HH12|HH|IDDD|ID|IW|IYYY|IYY|IY|I|J"
          + "|MI|MM|MONTH|MON|MS|OF|P\\.M\\.|PM|Q|RM|SSSSS|SSSS|SS|TZH|TZM|TZ|US|WW|W|Y,YYY|YYYY|YYY|YY|Y";

  private static final Pattern TOKEN =
      Pattern.compile(
          "(FM|fm)?(Day|Dy|Month|Mon|%s|%s)(TH|th|SP)?"
              .formatted(KEYWORDS, KEYWORDS.toLowerCase(Locale.ROOT)));
  private static final Pattern TEXT =
      Pattern.compile("(?s)\"([^\"\\\\]*+)\"|(?!FM|fm|TM|tm)([^\"\\\\])");

  /** The width to which the names of months and days are padded. */
  private static final int LONGEST_NAME = 9;

  private record Moment(LocalDate date, long time, int offset) {}

  private TimestampFormat() {}

  static void register(FunctionTable.Section table) {
    table.total().bound("to_char(timestamp, text): text", site -> bind(site, Zone.UTC));
    table
        .total()
        .bound("to_char(timestamptz, text): text", site -> bind(site, site.traits().zone()));
    table.refused("to_char(interval, text): text");
  }

  private static Evaluator bind(Site site, Zone zone) {
    List<Function<Moment, String>> parts = parse(site.constant(1, "pattern"));
    return site.unary(
        (Long value) -> {
          if (parts.isEmpty() || DateTimes.isInfinite(value)) {
            return null;
          }
          long local = zone.toLocal(value);
          Moment moment =
              new Moment(
                  DateTimes.date(Math.floorDiv(local, DAY)),
                  Math.floorMod(local, DAY),
                  zone.offsetAt(value));
          StringBuilder out = new StringBuilder();
          parts.forEach(part -> out.append(part.apply(moment)));
          return out.toString();
        });
  }

  private static List<Function<Moment, String>> parse(String pattern) {
    List<Function<Moment, String>> parts = new ArrayList<>();
    Matcher token = TOKEN.matcher(pattern);
    Matcher text = TEXT.matcher(pattern);
    int at = 0;
    while (at < pattern.length()) {
      if (token.region(at, pattern.length()).lookingAt()) {
        parts.add(field(token.group(2), token.group(1) != null, token.group(3)));
        at = token.end();
      } else if (text.region(at, pattern.length()).lookingAt()) {
        String literal = text.group(text.group(1) == null ? 2 : 1);
        parts.add(moment -> literal);
        at = text.end();
      } else {
        throw unsupported(pattern.substring(at));
      }
    }
    return parts;
  }

  private static Function<Moment, String> field(
      String keyword, boolean tight, @Nullable String suffix) {
    String upper = keyword.toUpperCase(Locale.ROOT);
    Function<Moment, String> word = word(upper, tight);
    if (word != null && suffix == null) {
      return word.andThen(text -> inCaseOf(keyword, text));
    }
    if (keyword.equals("OF") && !tight && suffix == null) {
      return moment -> (moment.offset() < 0 ? "-" : "+") + offsetSize(Math.abs(moment.offset()));
    }
    Function<Moment, String> number = number(upper, tight);
    if (suffix == null) {
      return number;
    }
    if (suffix.equals("SP")) {
      throw unsupported(keyword + suffix);
    }
    return number.andThen(digits -> digits + inCaseOf(suffix, ordinal(digits)));
  }

  private static @Nullable Function<Moment, String> word(String keyword, boolean tight) {
    UnaryOperator<String> padded =
        name -> tight ? name : name + " ".repeat(LONGEST_NAME - name.length());
    return switch (keyword) {
      case "MONTH" -> moment -> padded.apply(moment.date().getMonth().name());
      case "MON" -> moment -> moment.date().getMonth().name().substring(0, 3);
      case "DAY" -> moment -> padded.apply(moment.date().getDayOfWeek().name());
      case "DY" -> moment -> moment.date().getDayOfWeek().name().substring(0, 3);
      case "AM", "PM" -> moment -> moment.time() < 12 * HOUR ? "AM" : "PM";
      case "A.M.", "P.M." -> moment -> moment.time() < 12 * HOUR ? "A.M." : "P.M.";
      case "AD", "BC" -> moment -> moment.date().getYear() > 0 ? "AD" : "BC";
      default -> null;
    };
  }

  private static Function<Moment, String> number(String keyword, boolean tight) {
    BiFunction<Integer, ToLongFunction<Moment>, Function<Moment, String>> digits =
        (width, field) -> moment -> zeroPadded(field.applyAsLong(moment), tight ? 0 : width);
    int length = keyword.length();
    long modulus = length == 4 ? Long.MAX_VALUE : (long) Math.pow(10, length);
    return switch (keyword) {
      case "YYYY", "YYY", "YY", "Y" ->
          digits.apply(length, moment -> ofEra(moment.date().getYear()) % modulus);
      case "IYYY", "IYY", "IY", "I" ->
          digits.apply(
              length, moment -> ofEra(moment.date().get(IsoFields.WEEK_BASED_YEAR)) % modulus);
      case "Q" -> digits.apply(1, moment -> moment.date().get(IsoFields.QUARTER_OF_YEAR));
      case "MM" -> digits.apply(2, moment -> moment.date().getMonthValue());
      case "IW" -> digits.apply(2, moment -> moment.date().get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
      case "WW" -> digits.apply(2, moment -> (moment.date().getDayOfYear() + 6) / 7);
      case "W" -> digits.apply(1, moment -> (moment.date().getDayOfMonth() + 6) / 7);
      case "DDD" -> digits.apply(3, moment -> moment.date().getDayOfYear());
      case "DD" -> digits.apply(2, moment -> moment.date().getDayOfMonth());
      case "D" -> digits.apply(1, moment -> moment.date().getDayOfWeek().getValue() % 7 + 1);
      case "ID" -> digits.apply(1, moment -> moment.date().getDayOfWeek().getValue());
      case "HH24" -> digits.apply(2, moment -> moment.time() / HOUR);
      case "HH12", "HH" -> digits.apply(2, moment -> (moment.time() / HOUR + 11) % 12 + 1);
      case "MI" -> digits.apply(2, moment -> moment.time() % HOUR / MINUTE);
      case "SS" -> digits.apply(2, moment -> moment.time() % MINUTE / SECOND);
      case "SSSS", "SSSSS" -> digits.apply(1, moment -> moment.time() / SECOND);
      case "MS" -> fraction(3);
      case "US" -> fraction(6);
      case "FF1", "FF2", "FF3", "FF4", "FF5", "FF6" -> fraction(keyword.charAt(2) - '0');
      default -> throw unsupported(keyword);
    };
  }

  private static Function<Moment, String> fraction(int digits) {
    return moment -> zeroPadded(moment.time() % SECOND, 6).substring(0, digits);
  }

  private static String offsetSize(int seconds) {
    return zeroPadded(seconds / 3600, 2)
        + (seconds % 3600 == 0 ? "" : ":" + zeroPadded(seconds % 3600 / 60, 2));
  }

  private static long ofEra(int year) {
    return year > 0 ? year : 1L - year;
  }

  private static String zeroPadded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(width - digits.length(), 0)) + digits;
  }

  private static String ordinal(String digits) {
    int last = digits.charAt(digits.length() - 1) - '0';
    boolean teen = digits.length() > 1 && digits.charAt(digits.length() - 2) == '1';
    return teen || last > 3 ? "TH" : List.of("TH", "ST", "ND", "RD").get(last);
  }

  /** A word in capitals, brought to the case in which its pattern is written. */
  private static String inCaseOf(String keyword, String word) {
    int capitals =
        keyword.equals(keyword.toUpperCase(Locale.ROOT))
            ? word.length()
            : Character.isUpperCase(keyword.charAt(0)) ? 1 : 0;
    return word.substring(0, capitals) + word.substring(capitals).toLowerCase(Locale.ROOT);
  }

  private static NotFastException unsupported(String pattern) {
    return new NotFastException("to_char with the pattern '" + pattern + "'", null);
  }
}
