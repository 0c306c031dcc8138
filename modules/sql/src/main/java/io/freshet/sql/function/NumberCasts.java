package io.freshet.sql.function;

import io.freshet.core.text.InvalidValueException;
import io.freshet.core.text.NumberText;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.NonFinite;
import io.freshet.core.value.Type;
import io.freshet.core.value.Type.Kind;
import io.freshet.sql.expression.EvaluationException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Conversions among the types of numbers. */
final class NumberCasts {
  private static final Pattern RADIX =
      Pattern.compile(
          "\\s*+([+-]?)0(?:x((?:_?[0-9a-f])++)|o((?:_?[0-7])++)|b((?:_?[01])++))\\s*+",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern SEPARATOR = Pattern.compile("(?<=[0-9])_(?=[0-9])");
  private static final int[] RADIXES = {16, 8, 2};

  private NumberCasts() {}

  static UnaryOperator<Object> between(Type from, Type to) {
    if (Types.isInteger(from)) {
      return switch (to.kind()) {
        case NUMERIC -> value -> BigDecimal.valueOf((Long) value);
        case REAL -> value -> ((Long) value).floatValue();
        case DOUBLE -> value -> ((Long) value).doubleValue();
        default -> value -> inRange((Long) value, to);
      };
    }
    if (from.kind() == Kind.NUMERIC) {
      return switch (to.kind()) {
        case NUMERIC -> value -> value;
        case REAL, DOUBLE -> value -> numericToFloat(value, to);
        default -> value -> numericToInteger(value, to);
      };
    }
    return switch (to.kind()) {
      case NUMERIC -> {
        MathContext digits =
            new MathContext(from.kind() == Kind.REAL ? 6 : 15, RoundingMode.HALF_EVEN);
        yield value -> floatToNumeric(((Number) value).doubleValue(), digits);
      }
      case REAL -> value -> narrow((Double) value);
      case DOUBLE -> value -> ((Float) value).doubleValue();
      default -> value -> floatToInteger(((Number) value).doubleValue(), to);
    };
  }

  static long inRange(long value, Type type) {
    if ((type.kind() == Kind.INTEGER && value != (int) value)
        || (type.kind() == Kind.SMALLINT && value != (short) value)) {
      throw outOfRange(type);
    }
    return value;
  }

  static EvaluationException outOfRange(Type type) {
    return new EvaluationException(type.name() + " out of range");
  }

  /** Since version 16, digits may be grouped by underscores, and integers be in other radixes. */
  static Object parseSince16(String text, Type type) {
    try {
      return ValueText.parse(text, type);
    } catch (InvalidValueException e) {
      try {
        return ValueText.parse(inDecimal(text), type);
      } catch (InvalidValueException again) {
        String message = String.valueOf(again.getMessage());
        throw new InvalidValueException(
            message.replace('"' + inDecimal(text) + '"', '"' + text + '"'));
      }
    }
  }

  private static String inDecimal(String text) {
    Matcher radix = RADIX.matcher(text);
    if (text.length() <= NumberText.MAX_INTEGER_DIGITS && radix.matches()) {
      for (int i = 0; i < RADIXES.length; i++) {
        if (radix.group(i + 2) != null) {
          return radix.group(1) + new BigInteger(radix.group(i + 2).replace("_", ""), RADIXES[i]);
        }
      }
    }
    return SEPARATOR.matcher(text).replaceAll("");
  }

  static long numericToInteger(Object value, Type type) {
    if (!(value instanceof BigDecimal decimal)) {
      throw new EvaluationException(
          "cannot convert " + (value == NonFinite.NAN ? "NaN" : "infinity") + " to " + type.name());
    }
    try {
      return inRange(decimal.setScale(0, RoundingMode.HALF_UP).longValueExact(), type);
    } catch (ArithmeticException e) {
      throw outOfRange(type);
    }
  }

  private static Object numericToFloat(Object value, Type type) {
    return ValueText.parse(ValueText.format(value, Type.NUMERIC), type);
  }

  private static Object floatToNumeric(double value, MathContext digits) {
    if (!Double.isFinite(value)) {
      return Numerics.ofNonFinite(value);
    }
    BigDecimal decimal = new BigDecimal(value, digits).stripTrailingZeros();
    return decimal.scale() < 0 ? decimal.setScale(0) : decimal;
  }

  private static long floatToInteger(double value, Type type) {
    double rounded = Math.rint(value);
    if (!(rounded >= -0x1p63 && rounded < 0x1p63)) {
      throw outOfRange(type);
    }
    return inRange((long) rounded, type);
  }

  private static float narrow(double value) {
    float narrow = (float) value;
    Arithmetic.checkFloat(narrow, Double.isInfinite(value), value == 0);
    return narrow;
  }
}
