package io.freshet.sql.function;

import io.freshet.core.text.NumberText;
import io.freshet.core.value.NonFinite;
import io.freshet.sql.expression.EvaluationException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * Powers and logarithms of numerics, correctly rounded to the scale that PostgreSQL chooses from an
 * estimate of the result's size.
 */
final class Transcendentals {
  /** The most digits of a result, before and after the point together. */
  static final int MAX_DIGITS = 4_000;

  private static final int GUARD_DIGITS = 25;
  private static final double LOG10_OF_E = 0.434294481903252;
  private static final double LN_OF_10 = 2.302585092994046;
  private static final BigDecimal TENTH = new BigDecimal("0.1");
  private static final BigDecimal TWO = BigDecimal.valueOf(2);

  /** PostgreSQL does not raise e to this or more. */
  private static final int MAX_EXPONENT = 6_000;

  private Transcendentals() {}

  static Object exp(Object value) {
    if (!(value instanceof BigDecimal x)) {
      return value == NonFinite.NEGATIVE_INFINITY ? BigDecimal.ZERO : value;
    }
    double digits = Math.max(Math.min(x.doubleValue() * LOG10_OF_E, 2000), -2000);
    return exponential(x, Numerics.chosenScale((int) digits, x.scale()));
  }

  static Object ln(Object value) {
    Mathematics.checkLogarithm(Numerics.sketch(value));
    if (!(value instanceof BigDecimal x)) {
      return value;
    }
    int scale = Numerics.chosenScale(logarithmWeight(x), x.scale());
    return logarithm(x, scale + GUARD_DIGITS).setScale(scale, RoundingMode.HALF_UP);
  }

  static Object log(Object base, Object value) {
    if (base == NonFinite.NAN || value == NonFinite.NAN) {
      return NonFinite.NAN;
    }
    if (!(base instanceof BigDecimal b) || !(value instanceof BigDecimal x)) {
      Mathematics.checkLogarithm(Math.min(Numerics.sketch(base), Numerics.sketch(value)));
      return base instanceof BigDecimal
          ? value
          : value instanceof BigDecimal ? BigDecimal.ZERO : NonFinite.NAN;
    }
    Mathematics.checkLogarithm(b.signum());
    Mathematics.checkLogarithm(x.signum());
    if (b.compareTo(BigDecimal.ONE) == 0) {
      throw Arithmetic.divisionByZero();
    }
    int weight = logarithmWeight(x) - logarithmWeight(b);
    int scale = Numerics.chosenScale(weight, Math.max(b.scale(), x.scale()));
    int digits = limited(scale + Math.max(weight, 0)) + GUARD_DIGITS;
    return logarithm(x, digits).divide(logarithm(b, digits), scale, RoundingMode.HALF_UP);
  }

  static Object power(Object base, Object exponent, boolean since16) {
    boolean whole = !(exponent instanceof BigDecimal y) || y.stripTrailingZeros().scale() <= 0;
    Mathematics.checkPower(Numerics.sketch(base), Numerics.sketch(exponent), whole);
    if (!(base instanceof BigDecimal x) || !(exponent instanceof BigDecimal y)) {
      return nonFinitePower(base, exponent);
    }
    if (whole && y.toBigInteger().bitLength() < Integer.SIZE) {
      return wholePower(x, y, since16);
    }
    if (x.signum() == 0) {
      return BigDecimal.ZERO.setScale(Numerics.SIGNIFICANT_DIGITS);
    }
    int rough = Math.max(8 - logarithmWeight(x.abs()), 0);
    BigDecimal roughLogarithm =
        logarithm(x.abs(), GUARD_DIGITS).setScale(rough, RoundingMode.HALF_UP);
    double estimate =
        roughLogarithm.multiply(y).setScale(rough, RoundingMode.HALF_UP).doubleValue();
    if (Math.abs(estimate) > MAX_EXPONENT * 1.01) {
      return exponential(
          BigDecimal.valueOf(Math.signum(estimate) * MAX_EXPONENT),
          Numerics.chosenScale(-MAX_EXPONENT, 0));
    }
    int weight = (int) (estimate * LOG10_OF_E);
    int scale = Numerics.chosenScale(weight, Math.max(x.scale(), y.scale()));
    BigDecimal size =
        exponential(
            logarithm(x.abs(), scale + Math.max(weight, 0) + GUARD_DIGITS).multiply(y), scale);
    return x.signum() < 0 && y.toBigInteger().testBit(0) ? size.negate() : size;
  }

  private static BigDecimal wholePower(BigDecimal x, BigDecimal y, boolean since16) {
    int n = y.intValue();
    double digits = x.signum() == 0 ? 0 : n * log10(x.abs());
    if (digits > NumberText.MAX_INTEGER_DIGITS) {
      throw Numerics.overflow();
    }
    int scale =
        since16
            ? Numerics.chosenScale(
                (int) Math.max(digits, -MAX_DIGITS), Math.max(x.scale(), y.scale()))
            : Numerics.chosenScale(0, x.scale());
    if (digits + 1 < -scale) {
      return BigDecimal.ZERO.setScale(scale);
    }
    MathContext context =
        new MathContext(limited(scale + (int) Math.max(digits, 0)) + GUARD_DIGITS);
    BigDecimal result = BigDecimal.ONE;
    BigDecimal square = x;
    for (long rest = Math.abs((long) n); rest > 0; rest /= 2) {
      result = rest % 2 == 1 ? result.multiply(square, context) : result;
      square = square.multiply(square, context);
    }
    return n < 0
        ? BigDecimal.ONE.divide(result, scale, RoundingMode.HALF_UP)
        : result.setScale(scale, RoundingMode.HALF_UP);
  }

  /** Such a power is 0, 1 or not finite, so small doubles can stand for the finite operands. */
  private static Object nonFinitePower(Object base, Object exponent) {
    double x = Numerics.sketch(base);
    double y = Numerics.sketch(exponent);
    if (base instanceof BigDecimal finite) {
      x *= Math.pow(2, finite.abs().compareTo(BigDecimal.ONE));
    }
    if (exponent instanceof BigDecimal finite && !finite.toBigInteger().testBit(0)) {
      y *= 2;
    }
    double result = x == 1 || (x == -1 && !Double.isNaN(y)) ? 1 : Math.pow(x, y);
    return Double.isFinite(result)
        ? BigDecimal.valueOf((long) result)
        : Numerics.ofNonFinite(result);
  }

  /** About the power of ten at which the logarithm's first digit stands. */
  private static int logarithmWeight(BigDecimal x) {
    BigDecimal excess = x.subtract(BigDecimal.ONE);
    if (excess.abs().compareTo(TENTH) <= 0) {
      return excess.signum() == 0 ? 0 : excess.precision() - excess.scale() - 1;
    }
    BigDecimal head = head(x, 2);
    return (int)
        Math.log10(
            Math.abs(Math.log(head.unscaledValue().doubleValue()) - head.scale() * LN_OF_10));
  }

  private static double log10(BigDecimal x) {
    BigDecimal head = head(x, 4);
    return Math.log10(head.unscaledValue().doubleValue()) - head.scale();
  }

  /** At most so many of a number's leading groups of digits, without groups of trailing zeros. */
  private static BigDecimal head(BigDecimal x, int groups) {
    int all = -Math.floorDiv(-x.stripTrailingZeros().scale(), Numerics.GROUP);
    return x.setScale(
        Numerics.GROUP * Math.min(all, groups - 1 - Numerics.weight(x)), RoundingMode.DOWN);
  }

  private static BigDecimal exponential(BigDecimal x, int scale) {
    double size = x.doubleValue();
    if (size >= MAX_EXPONENT) {
      throw Numerics.overflow();
    }
    if (size * LOG10_OF_E < -scale - 2) {
      return BigDecimal.ZERO.setScale(scale);
    }
    MathContext context =
        new MathContext(limited(scale + (int) Math.max(size * LOG10_OF_E, 0)) + GUARD_DIGITS);
    // Shedding the last guard digits lets a result that is exactly half way round as one.
    return series(x, context)
        .round(new MathContext(context.getPrecision() - 10))
        .setScale(scale, RoundingMode.HALF_UP);
  }

  /** Raises e: halves the argument until the series is short, and squares the sum as often. */
  private static BigDecimal series(BigDecimal x, MathContext context) {
    int halvings = Math.max(Math.getExponent(x.doubleValue()) + 10, 0);
    BigDecimal small = x.divide(TWO.pow(halvings), context);
    BigDecimal sum = BigDecimal.ONE;
    BigDecimal term = small;
    for (int n = 2; matters(term, sum, context); n++) {
      sum = sum.add(term, context);
      term = term.multiply(small, context).divide(BigDecimal.valueOf(n), context);
    }
    for (int i = 0; i < halvings; i++) {
      sum = sum.multiply(sum, context);
    }
    return sum;
  }

  /** Corrects the estimate of a double by the series of the inverse tanh. */
  private static BigDecimal logarithm(BigDecimal x, int digits) {
    MathContext context = new MathContext(digits + GUARD_DIGITS);
    boolean nearOne = x.subtract(BigDecimal.ONE).abs().compareTo(TENTH) <= 0;
    BigDecimal estimate =
        nearOne ? BigDecimal.ZERO : BigDecimal.valueOf(Math.round(log10(x) * LN_OF_10 * 1e9), 9);
    BigDecimal near = nearOne ? x : x.multiply(series(estimate.negate(), context), context);
    BigDecimal ratio = near.subtract(BigDecimal.ONE).divide(near.add(BigDecimal.ONE), context);
    BigDecimal square = ratio.multiply(ratio, context);
    BigDecimal sum = ratio;
    BigDecimal power = ratio.multiply(square, context);
    for (int n = 3; matters(power, sum, context); n += 2) {
      sum = sum.add(power.divide(BigDecimal.valueOf(n), context), context);
      power = power.multiply(square, context);
    }
    return sum.multiply(TWO).add(estimate);
  }

  private static boolean matters(BigDecimal term, BigDecimal sum, MathContext context) {
    return term.signum() != 0
        && term.precision() - term.scale() > sum.precision() - sum.scale() - context.getPrecision();
  }

  private static int limited(int digits) {
    if (digits > MAX_DIGITS) {
      throw new EvaluationException(
          "a power or logarithm has more than Freshet's limit of " + MAX_DIGITS + " digits");
    }
    return digits;
  }
}
