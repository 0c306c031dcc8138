package io.freshet.core.text;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Floating-point numbers, written with the fewest digits that read back as the same number. */
final class FloatText {
  private static final BigDecimal HALF = new BigDecimal("0.5");
  private static final Pattern HEXADECIMAL =
      Pattern.compile("[+-]?0x(?:[0-9a-f]++\\.?[0-9a-f]*+|\\.[0-9a-f]++)(p[+-]?[0-9]++)?");
  private static final Pattern NAN = Pattern.compile("[+-]?nan(?:\\(\\w*+\\))?");
  private static final Pattern ZERO = Pattern.compile("[+-]?(?:0x[0.]*+p.*|[0.]*+(?:[eE].*)?)");

  private FloatText() {}

  static double parseDouble(String text) {
    String spelling = javaSpelling(text, "double precision");
    double value = Double.parseDouble(spelling);
    checkRange(value, spelling, text, "double precision");
    return value;
  }

  static float parseReal(String text) {
    String spelling = javaSpelling(text, "real");
    float value = Float.parseFloat(spelling);
    checkRange(value, spelling, text, "real");
    return value;
  }

  private static String javaSpelling(String text, String type) {
    String stripped = Blanks.strip(text);
    if (NumberText.isDecimal(stripped)) {
      return stripped;
    }
    String lower = stripped.toLowerCase(Locale.ROOT);
    Matcher hexadecimal = HEXADECIMAL.matcher(lower);
    if (hexadecimal.matches()) {
      return hexadecimal.group(1) == null ? lower + "p0" : lower;
    }
    if (NAN.matcher(lower).matches()) {
      return "NaN";
    }
    return switch (lower) {
      case "infinity", "+infinity", "inf", "+inf" -> "Infinity";
      case "-infinity", "-inf" -> "-Infinity";
      default -> throw InvalidValueException.syntax(type, text);
    };
  }

  private static void checkRange(double value, String spelling, String text, String type) {
    if ((Double.isInfinite(value) && !spelling.endsWith("Infinity"))
        || (value == 0 && !ZERO.matcher(spelling).matches())) {
      throw new InvalidValueException(
          "\"" + Blanks.strip(text) + "\" is out of range for type " + type);
    }
  }

  static String format(double value) {
    if (value == 0 || !Double.isFinite(value)) {
      return special(value);
    }
    double size = Math.abs(value);
    BigDecimal digits =
        size >= 0x1p53 || size < Double.MIN_NORMAL
            ? shortest(size, size - Math.nextDown(size), Math.ulp(size))
            : new BigDecimal(NumberOutput.toString(size, true));
    return layOut(value < 0, digits, 15);
  }

  static String format(float value) {
    if (value == 0 || !Float.isFinite(value)) {
      return special(value);
    }
    float size = Math.abs(value);
    BigDecimal digits =
        size >= 0x1p24f || size < Float.MIN_NORMAL
            ? shortest(size, size - Math.nextDown(size), Math.ulp(size))
            : new BigDecimal(NumberOutput.toString(size, true));
    return layOut(value < 0, digits, 6);
  }

  private static String special(double value) {
    return Double.toString(value).replace(".0", "");
  }

  /**
   * The slow way, for the ranges where Schubfach and PostgreSQL differ: PostgreSQL never writes a
   * number halfway between two floats, and is content with one digit.
   */
  private static BigDecimal shortest(double size, double gapBelow, double gapAbove) {
    BigDecimal exact = new BigDecimal(size);
    BigDecimal low = exact.subtract(new BigDecimal(gapBelow).multiply(HALF));
    BigDecimal high = exact.add(new BigDecimal(gapAbove).multiply(HALF));
    for (int precision = 1; ; precision++) {
      for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
        BigDecimal candidate = exact.round(new MathContext(precision, mode));
        if (candidate.compareTo(low) > 0 && candidate.compareTo(high) < 0) {
          return candidate;
        }
      }
    }
  }

  private static String layOut(boolean negative, BigDecimal size, int plainDigits) {
    BigDecimal stripped = size.stripTrailingZeros();
    int exponent = stripped.precision() - stripped.scale() - 1;
    String sign = negative ? "-" : "";
    if (exponent >= -4 && exponent < plainDigits) {
      return sign + stripped.toPlainString();
    }
    return sign
        + stripped.scaleByPowerOfTen(-exponent).toPlainString()
        + (exponent < 0 ? "e-" : "e+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }
}
