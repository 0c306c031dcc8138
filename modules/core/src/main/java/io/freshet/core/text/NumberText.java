package io.freshet.core.text;

import io.freshet.core.value.NonFinite;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Pattern;

/** Integers and numerics, in the decimal spellings that every version of PostgreSQL reads. */
public final class NumberText {
  /** The most digits that a numeric has before its point. */
  public static final int MAX_INTEGER_DIGITS = 131_072;

  /** The most digits that a numeric has after its point. */
  public static final int MAX_SCALE = 16_383;

  private static final int DIGITS_IN_A_LONG = 18;
  private static final Pattern INTEGER = Pattern.compile("[+-]?[0-9]++");
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(?:[0-9]++\\.?[0-9]*+|\\.[0-9]++)(?:[eE][+-]?[0-9]++)?");

  private NumberText() {}

  static long parseInteger(String text, long max, String type) {
    String digits = Blanks.strip(text);
    if (!isPlain(digits, false) && !INTEGER.matcher(digits).matches()) {
      throw InvalidValueException.syntax(type, text);
    }
    long value;
    try {
      value = Long.parseLong(digits);
    } catch (NumberFormatException e) {
      throw outOfRange(text, type);
    }
    if (value > max || value < -max - 1) {
      throw outOfRange(text, type);
    }
    return value;
  }

  private static InvalidValueException outOfRange(String text, String type) {
    return new InvalidValueException("value \"" + text + "\" is out of range for type " + type);
  }

  static Object parseNumeric(String text) {
    if (text.length() <= DIGITS_IN_A_LONG && isPlain(text, true)) {
      return new BigDecimal(text);
    }
    String digits = Blanks.strip(text);
    if (!isDecimal(digits)) {
      return switch (digits.toLowerCase(Locale.ROOT)) {
        case "nan" -> NonFinite.NAN;
        case "infinity", "+infinity", "inf", "+inf" -> NonFinite.POSITIVE_INFINITY;
        case "-infinity", "-inf" -> NonFinite.NEGATIVE_INFINITY;
        default -> throw InvalidValueException.syntax("numeric", text);
      };
    }
    if (digits.length() > 2 * MAX_INTEGER_DIGITS) {
      throw overflow();
    }
    BigDecimal value;
    try {
      value = new BigDecimal(digits);
    } catch (NumberFormatException e) {
      throw overflow();
    }
    if (value.scale() > MAX_SCALE
        || (value.signum() != 0 && (long) value.precision() - value.scale() > MAX_INTEGER_DIGITS)) {
      throw overflow();
    }
    return value.scale() < 0 ? value.setScale(0) : value;
  }

  private static InvalidValueException overflow() {
    return new InvalidValueException("value overflows numeric format");
  }

  static boolean isDecimal(String text) {
    return isPlain(text, true) || DECIMAL.matcher(text).matches();
  }

  /** Recognizes the commonest spelling without the cost of a pattern. */
  private static boolean isPlain(String text, boolean pointAllowed) {
    boolean digits = false;
    boolean point = !pointAllowed;
    for (int i = text.startsWith("-") ? 1 : 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= '0' && c <= '9') {
        digits = true;
      } else if (c == '.' && !point) {
        point = true;
      } else {
        return false;
      }
    }
    return digits;
  }

  static String formatNumeric(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    return switch ((NonFinite) value) {
      case NAN -> "NaN";
      case POSITIVE_INFINITY -> "Infinity";
      case NEGATIVE_INFINITY -> "-Infinity";
    };
  }
}
