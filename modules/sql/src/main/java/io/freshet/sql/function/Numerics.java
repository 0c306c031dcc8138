package io.freshet.sql.function;

import io.freshet.core.text.NumberText;
import io.freshet.core.value.NonFinite;
import io.freshet.sql.expression.EvaluationException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.function.DoubleBinaryOperator;

/**
 * Arithmetic on numerics with PostgreSQL's scales. A numeric is a {@link BigDecimal} or a {@link
 * NonFinite}. Errors are {@link EvaluationException}s.
 */
public final class Numerics {
  /** The digits that an inexact result has at least, so that it is no worse than a double. */
  static final int SIGNIFICANT_DIGITS = 16;

  /** PostgreSQL stores this many decimal digits in one of its own, and its scales show that. */
  static final int GROUP = 4;

  private static final int MAX_CHOSEN_SCALE = 1000;

  private Numerics() {}

  static Object add(Object a, Object b) {
    return a instanceof BigDecimal x && b instanceof BigDecimal y
        ? checked(x.add(y))
        : nonFinite(a, b, Double::sum);
  }

  static Object subtract(Object a, Object b) {
    return a instanceof BigDecimal x && b instanceof BigDecimal y
        ? checked(x.subtract(y))
        : nonFinite(a, b, (x, y) -> x - y);
  }

  static Object multiply(Object a, Object b) {
    return a instanceof BigDecimal x && b instanceof BigDecimal y
        ? checked(x.multiply(y))
        : nonFinite(a, b, (x, y) -> x * y);
  }

  static Object divide(Object a, Object b) {
    checkDivisor(a, b);
    return a instanceof BigDecimal x && b instanceof BigDecimal y
        ? divide(x, y)
        : nonFinite(a, b, (x, y) -> x / y);
  }

  /** The quotient at the scale of {@link #divisionScale}, as {@code /} and AVG give it. */
  public static BigDecimal divide(BigDecimal dividend, BigDecimal divisor) {
    checkDivisor(dividend, divisor);
    return checked(
        dividend.divide(divisor, divisionScale(dividend, divisor), RoundingMode.HALF_UP));
  }

  /** The scale that PostgreSQL gives a quotient. */
  private static int divisionScale(BigDecimal dividend, BigDecimal divisor) {
    int weight = weight(dividend) - weight(divisor);
    if (leadingGroup(dividend) <= leadingGroup(divisor)) {
      weight--;
    }
    return chosenScale(weight * GROUP, Math.max(dividend.scale(), divisor.scale()));
  }

  /** The square root at the scale that {@code sqrt} gives it. */
  static BigDecimal sqrt(BigDecimal value) {
    return sqrt(value, chosenScale(weight(value) * GROUP / 2 + 1, value.scale()));
  }

  /** The square root, rounded half up to a scale. */
  public static BigDecimal sqrt(BigDecimal value, int scale) {
    if (value.signum() < 0) {
      throw new EvaluationException("cannot take square root of a negative number");
    }
    BigInteger root = value.movePointRight(2 * (scale + 1)).toBigInteger().sqrt();
    return new BigDecimal(root, scale + 1).setScale(scale, RoundingMode.HALF_UP);
  }

  /** The scale of an inexact result with about so many digits before its point. */
  static int chosenScale(int integerDigits, int leastScale) {
    return Math.min(Math.max(SIGNIFICANT_DIGITS - integerDigits, leastScale), MAX_CHOSEN_SCALE);
  }

  /** The power of 10,000 at which a number's first group of digits stands. */
  static int weight(BigDecimal value) {
    return value.signum() == 0 ? 0 : Math.floorDiv(value.precision() - value.scale() - 1, GROUP);
  }

  private static int leadingGroup(BigDecimal value) {
    return value.abs().scaleByPowerOfTen(-GROUP * weight(value)).intValue();
  }

  /** The quotient without its fraction. */
  static Object div(Object a, Object b) {
    checkDivisor(a, b);
    return a instanceof BigDecimal x && b instanceof BigDecimal y
        ? checked(x.divide(y, 0, RoundingMode.DOWN))
        : nonFinite(a, b, (x, y) -> x / y);
  }

  static Object remainder(Object a, Object b) {
    checkDivisor(a, b);
    if (!(a instanceof BigDecimal x) || b == NonFinite.NAN) {
      return NonFinite.NAN;
    }
    return b instanceof BigDecimal y
        ? x.subtract(y.multiply(x.divide(y, 0, RoundingMode.DOWN)))
        : x;
  }

  static Object negate(Object value) {
    return value instanceof BigDecimal decimal ? decimal.negate() : ofNonFinite(-sketch(value));
  }

  /** Rounds to a scale, which may be negative. */
  static Object round(Object value, long scale, RoundingMode mode) {
    if (!(value instanceof BigDecimal decimal)) {
      return value;
    }
    long least = (long) decimal.precision() - decimal.scale() + 1;
    int wanted = (int) Math.min(Math.max(scale, Math.min(-least, 0)), NumberText.MAX_SCALE);
    return checked(decimal.setScale(wanted, mode).setScale(Math.max(wanted, 0), mode));
  }

  /** Makes a value one of {@code numeric(precision, scale)}. */
  static Object fit(Object value, int precision, int scale) {
    Object rounded = round(value, scale, RoundingMode.HALF_UP);
    if (rounded instanceof BigDecimal decimal
        ? decimal.signum() != 0 && decimal.precision() - decimal.scale() > precision - scale
        : rounded != NonFinite.NAN) {
      throw new EvaluationException("numeric field overflow");
    }
    return rounded;
  }

  static BigDecimal checked(BigDecimal value) {
    if (value.signum() != 0 && value.precision() - value.scale() > NumberText.MAX_INTEGER_DIGITS) {
      throw overflow();
    }
    return value.scale() > NumberText.MAX_SCALE
        ? value.setScale(NumberText.MAX_SCALE, RoundingMode.HALF_UP)
        : value;
  }

  static EvaluationException overflow() {
    return new EvaluationException("value overflows numeric format");
  }

  private static void checkDivisor(Object dividend, Object divisor) {
    if (dividend != NonFinite.NAN && sketch(divisor) == 0) {
      throw Arithmetic.divisionByZero();
    }
  }

  /** Where an operand is not finite, numerics behave as doubles do. */
  private static Object nonFinite(Object a, Object b, DoubleBinaryOperator operation) {
    double result = operation.applyAsDouble(sketch(a), sketch(b));
    return result == 0 ? BigDecimal.ZERO : ofNonFinite(result);
  }

  /** A numeric's sign if it is finite, and else the double that is like it. */
  static double sketch(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.signum();
    }
    return switch ((NonFinite) value) {
      case NAN -> Double.NaN;
      case POSITIVE_INFINITY -> Double.POSITIVE_INFINITY;
      case NEGATIVE_INFINITY -> Double.NEGATIVE_INFINITY;
    };
  }

  static NonFinite ofNonFinite(double value) {
    if (Double.isNaN(value)) {
      return NonFinite.NAN;
    }
    return value > 0 ? NonFinite.POSITIVE_INFINITY : NonFinite.NEGATIVE_INFINITY;
  }
}
