package io.freshet.sql.function.mysql;

import static io.freshet.sql.function.mysql.MysqlFunctions.argumentType;
import static io.freshet.sql.function.mysql.MysqlFunctions.constant;

import com.google.common.math.LongMath;
import io.freshet.core.value.Type;
import io.freshet.sql.function.mysql.MysqlFunctions.Body;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.plan.Expression.Call;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.UnaryOperator;

/** Arithmetic, rounding and casts of numbers. The operands are all doubles or all exact. */
final class NumberFunctions {
  private NumberFunctions() {}

  static void register(MysqlFunctions table) {
    table.total("as", call -> a -> a[0]);
    table.total("number", call -> a -> (Boolean) a[0] ? 1L : 0L);
    table.total("truth", call -> a -> signum(a[0]) != 0);
    table.total("double", call -> a -> toDouble(a[0]));
    table.total("count", call -> a -> count(a[0]));
    table.total("sign", call -> a -> (long) signum(a[0]));
    table.total("sqrt", call -> a -> (Double) a[0] < 0 ? null : Math.sqrt((Double) a[0]));
    table.total("settle", NumberFunctions::settle);
    table.partial("+", call -> binary(call, Double::sum, LongMath::saturatedAdd, BigDecimal::add));
    table.partial(
        "-",
        call -> binary(call, (x, y) -> x - y, LongMath::saturatedSubtract, BigDecimal::subtract));
    table.partial(
        "*",
        call -> binary(call, (x, y) -> x * y, LongMath::saturatedMultiply, BigDecimal::multiply));
    table.partial("/", NumberFunctions::divide);
    table.partial("div", call -> byNonZero(call, (x, y) -> x.divide(y, 0, RoundingMode.DOWN)));
    table.total("%", NumberFunctions::remainder);
    table.partial("negate", call -> unary(call, x -> -x, BigDecimal::negate));
    table.partial("abs", call -> unary(call, Math::abs, BigDecimal::abs));
    table.partial("round", call -> rounding(call, Math::rint, RoundingMode.HALF_UP));
    table.total(
        "trunc",
        call -> rounding(call, x -> x < 0 ? Math.ceil(x) : Math.floor(x), RoundingMode.DOWN));
    table.total("floor", call -> rounding(call, Math::floor, RoundingMode.FLOOR));
    table.total("ceil", call -> rounding(call, Math::ceil, RoundingMode.CEILING));
    table.partial("integer", NumberFunctions::toInteger);
    table.partial("decimal", NumberFunctions::toDecimal);
    table.total("greatest", call -> extreme(Comparisons.of(call.type())));
    table.total("least", call -> extreme(Comparisons.of(call.type()).reversed()));
  }

  private static int signum(Object number) {
    return number instanceof Double real ? (int) Math.signum(real) : Decimals.of(number).signum();
  }

  private static double toDouble(Object value) {
    double number =
        value instanceof String text
            ? Double.parseDouble(Decimals.prefix(text, false))
            : ((Number) value).doubleValue();
    return Math.max(-Double.MAX_VALUE, Math.min(Double.MAX_VALUE, number));
  }

  /** A number as the argument that says how many: rounded, and held to the range of a long. */
  private static long count(Object number) {
    return number instanceof Double real
        ? (long) Math.rint(real)
        : Decimals.of(number)
            .setScale(0, RoundingMode.HALF_UP)
            .min(BigDecimal.valueOf(Long.MAX_VALUE))
            .max(BigDecimal.valueOf(Long.MIN_VALUE))
            .longValue();
  }

  private static Body settle(Call call) {
    int scale = MysqlTypes.scale(call.type());
    return a -> Decimals.of(a[0]).setScale(scale, RoundingMode.HALF_UP);
  }

  private static boolean isFloat(Call call) {
    return call.type().kind() == Type.Kind.DOUBLE;
  }

  private static double finite(double result) {
    if (Double.isInfinite(result)) {
      throw Decimals.outOfRange("DOUBLE");
    }
    return result;
  }

  /** {@code longs} saturates, and only a result at either end takes the slow way. */
  private static Body binary(
      Call call,
      DoubleBinaryOperator doubles,
      LongBinaryOperator longs,
      BinaryOperator<BigDecimal> decimals) {
    if (isFloat(call)) {
      return a -> finite(doubles.applyAsDouble((Double) a[0], (Double) a[1]));
    }
    Function<BigDecimal, Object> fit = Decimals.fitting(call.type());
    boolean signed = call.type().equals(MysqlTypes.BIGINT);
    return a -> {
      if (signed && a[0] instanceof Long x && a[1] instanceof Long y) {
        long result = longs.applyAsLong(x, y);
        if (result != Long.MAX_VALUE && result != Long.MIN_VALUE) {
          return result;
        }
      }
      return fit.apply(decimals.apply(Decimals.of(a[0]), Decimals.of(a[1])));
    };
  }

  private static Body unary(
      Call call, DoubleUnaryOperator doubles, UnaryOperator<BigDecimal> decimals) {
    if (isFloat(call)) {
      return a -> doubles.applyAsDouble((Double) a[0]);
    }
    Function<BigDecimal, Object> fit = Decimals.fitting(call.type());
    return a -> fit.apply(decimals.apply(Decimals.of(a[0])));
  }

  private static Body divide(Call call) {
    if (isFloat(call)) {
      return a -> (Double) a[1] == 0 ? null : finite((Double) a[0] / (Double) a[1]);
    }
    int increment = MysqlTypes.scale(call.type()) - MysqlTypes.scale(argumentType(call));
    return byNonZero(call, (x, y) -> Decimals.divide(x, y, increment));
  }

  private static Body remainder(Call call) {
    if (isFloat(call)) {
      return a -> (Double) a[1] == 0 ? null : (Double) a[0] % (Double) a[1];
    }
    return byNonZero(call, (x, y) -> x.remainder(y).setScale(Math.max(x.scale(), y.scale())));
  }

  private static Body byNonZero(Call call, BinaryOperator<BigDecimal> division) {
    Function<BigDecimal, Object> fit = Decimals.fitting(call.type());
    return a ->
        signum(a[1]) == 0 ? null : fit.apply(division.apply(Decimals.of(a[0]), Decimals.of(a[1])));
  }

  /** A double is scaled by a power of ten, made whole and scaled back, with the errors of that. */
  private static Body rounding(Call call, DoubleUnaryOperator whole, RoundingMode mode) {
    int digits = call.arguments().size() > 1 ? Integer.parseInt(constant(call, 1)) : 0;
    double power = Double.parseDouble("1e" + Math.abs(digits));
    return unary(
        call,
        x ->
            digits < 0
                ? whole.applyAsDouble(x / power) * power
                : Double.isInfinite(x * power) ? x : whole.applyAsDouble(x * power) / power,
        x -> x.setScale(digits, mode).setScale(Math.max(0, digits)));
  }

  /** Beyond the range, the servers agree only about what becomes of an integer. */
  private static Body toInteger(Call call) {
    if (MysqlTypes.family(argumentType(call)) == MysqlTypes.Family.INTEGER) {
      return a -> Decimals.wrap(Decimals.of(a[0]), call.type());
    }
    Function<BigDecimal, Object> fit = Decimals.fitting(call.type());
    return a -> {
      if (a[0] instanceof String text) {
        BigDecimal whole = new BigDecimal(Decimals.prefix(text, true));
        return whole.toBigInteger().bitLength() < Long.SIZE
            ? Decimals.wrap(whole, call.type())
            : fit.apply(whole);
      }
      return fit.apply(
          a[0] instanceof Double real
              ? new BigDecimal(Math.rint(real))
              : Decimals.of(a[0]).setScale(0, RoundingMode.HALF_UP));
    };
  }

  /** A number that is too large becomes the largest that the type holds. */
  private static Body toDecimal(Call call) {
    int scale = MysqlTypes.scale(call.type());
    int precision = call.type().modifiers().get(0);
    BigDecimal most = new BigDecimal(BigInteger.TEN.pow(precision).subtract(BigInteger.ONE), scale);
    return a -> {
      BigDecimal number = a[0] instanceof String text ? readDecimal(text) : Decimals.of(a[0]);
      return number.min(most).max(most.negate()).setScale(scale, RoundingMode.HALF_UP);
    };
  }

  private static BigDecimal readDecimal(String text) {
    String number = Decimals.prefix(text, false);
    if (number.matches(".*[eE][-+]?\\d{3,}")) {
      throw Decimals.outOfRange("DECIMAL");
    }
    return new BigDecimal(number);
  }

  private static Body extreme(Comparator<Object> order) {
    return a -> Collections.max(Arrays.asList(a), order);
  }
}
