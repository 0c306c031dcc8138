package io.freshet.sql.function;

import io.freshet.core.value.NonFinite;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/** The operators on numbers, and the functions whose results are exact. */
final class Arithmetic {
  private static final List<String> INTEGERS = List.of("smallint", "int", "bigint");

  private Arithmetic() {}

  static void register(FunctionTable.Section table) {
    integers(table);
    numerics(table);
    floats(table);
  }

  private static void integers(FunctionTable.Section table) {
    for (int left = 0; left < INTEGERS.size(); left++) {
      String type = INTEGERS.get(left);
      for (int right = 0; right < INTEGERS.size(); right++) {
        String types =
            "(" + type + ", " + INTEGERS.get(right) + "): " + INTEGERS.get(Math.max(left, right));
        table.bound("+" + types, exact(Math::addExact));
        table.bound("-" + types, exact(Math::subtractExact));
        table.bound("*" + types, exact(Math::multiplyExact));
        table.bound("/" + types, exact((a, b) -> b == -1 ? Math.negateExact(a) : a / nonZero(b)));
      }
      String one = "(" + type + "): " + type;
      String two = "(" + type + ", " + type + "): " + type;
      table.bound("% mod" + two, exact((a, b) -> a % nonZero(b)));
      table.total().unary("+" + one, value -> value);
      table.bound("-" + one, site -> site.unary((Long a) -> negate(a, site.type())));
      table.bound(
          "abs @" + one, site -> site.unary((Long a) -> a < 0 ? negate(a, site.type()) : a));
      table.total().binary("&" + two, (Long a, Long b) -> a & b);
      table.total().binary("|" + two, (Long a, Long b) -> a | b);
      table.total().binary("#" + two, (Long a, Long b) -> a ^ b);
      table.total().unary("~" + one, (Long a) -> ~a);
    }
    FunctionTable.Section total = table.total();
    total.binary(
        "<<(smallint, int): smallint",
        (Long a, Long b) -> (long) (short) (a.intValue() << b.intValue()));
    total.binary(
        ">>(smallint, int): smallint", (Long a, Long b) -> (long) (a.intValue() >> b.intValue()));
    total.binary("<<(int, int): int", (Long a, Long b) -> (long) (a.intValue() << b.intValue()));
    total.binary(">>(int, int): int", (Long a, Long b) -> (long) (a.intValue() >> b.intValue()));
    total.binary("<<(bigint, int): bigint", (Long a, Long b) -> a << b.intValue());
    total.binary(">>(bigint, int): bigint", (Long a, Long b) -> a >> b.intValue());
  }

  private static FunctionTable.Binding exact(LongBinaryOperator operation) {
    return site -> {
      Type type = site.type();
      return site.binary(
          (Long a, Long b) -> {
            try {
              return NumberCasts.inRange(operation.applyAsLong(a, b), type);
            } catch (ArithmeticException e) {
              throw NumberCasts.outOfRange(type);
            }
          });
    };
  }

  private static long negate(long value, Type type) {
    if (value == Long.MIN_VALUE) {
      throw NumberCasts.outOfRange(type);
    }
    return NumberCasts.inRange(-value, type);
  }

  private static long nonZero(long divisor) {
    if (divisor == 0) {
      throw divisionByZero();
    }
    return divisor;
  }

  static EvaluationException divisionByZero() {
    return new EvaluationException("division by zero");
  }

  private static void numerics(FunctionTable.Section table) {
    FunctionTable.Section total = table.total();
    table.binary("+(numeric, numeric): numeric", Numerics::add);
    table.binary("-(numeric, numeric): numeric", Numerics::subtract);
    table.binary("*(numeric, numeric): numeric", Numerics::multiply);
    table.binary("/(numeric, numeric): numeric", (Object a, Object b) -> Numerics.divide(a, b));
    table.binary("% mod(numeric, numeric): numeric", Numerics::remainder);
    table.binary("div(numeric, numeric): numeric", Numerics::div);
    total.unary("+(numeric): numeric", value -> value);
    total.unary("-(numeric): numeric", Numerics::negate);
    total.unary("abs @(numeric): numeric", a -> Numerics.sketch(a) < 0 ? Numerics.negate(a) : a);
    total.unary(
        "sign(numeric): numeric",
        a -> a == NonFinite.NAN ? a : BigDecimal.valueOf((long) Math.signum(Numerics.sketch(a))));
    table.unary("round(numeric): numeric", a -> Numerics.round(a, 0, RoundingMode.HALF_UP));
    total.unary("trunc(numeric): numeric", a -> Numerics.round(a, 0, RoundingMode.DOWN));
    table.unary("ceil ceiling(numeric): numeric", a -> Numerics.round(a, 0, RoundingMode.CEILING));
    table.unary("floor(numeric): numeric", a -> Numerics.round(a, 0, RoundingMode.FLOOR));
    table.binary(
        "round(numeric, int): numeric",
        (Object a, Long scale) -> Numerics.round(a, scale, RoundingMode.HALF_UP));
    total.binary(
        "trunc(numeric, int): numeric",
        (Object a, Long scale) -> Numerics.round(a, scale, RoundingMode.DOWN));
    total.unary(
        "scale(numeric): int", a -> a instanceof BigDecimal x ? (Object) (long) x.scale() : null);
    total.unary(
        "min_scale(numeric): int",
        a -> a instanceof BigDecimal x ? (Object) (long) minScale(x) : null);
    total.unary(
        "trim_scale(numeric): numeric",
        a -> a instanceof BigDecimal x ? x.setScale(minScale(x), RoundingMode.UNNECESSARY) : a);
  }

  private static int minScale(BigDecimal value) {
    return Math.max(value.stripTrailingZeros().scale(), 0);
  }

  private static void floats(FunctionTable.Section table) {
    for (String types :
        List.of(
            "(real, real): real",
            "(real, float8): float8",
            "(float8, real): float8",
            "(float8, float8): float8")) {
      table.bound("+" + types, inexact(Double::sum, false));
      table.bound("-" + types, inexact((a, b) -> a - b, false));
      table.bound("*" + types, inexact((a, b) -> a * b, true));
      table.bound("/" + types, inexact(Arithmetic::quotient, true));
    }
    FunctionTable.Section total = table.total();
    total.unary("+(real): real", value -> value);
    total.unary("+(float8): float8", value -> value);
    total.unary("-(real): real", (Float a) -> -a);
    total.unary("-(float8): float8", (Double a) -> -a);
    total.unary("abs @(real): real", (Float a) -> Math.abs(a));
    total.unary("abs @(float8): float8", (Double a) -> Math.abs(a));
    total.unary("sign(float8): float8", (Double a) -> a > 0 ? 1.0 : a < 0 ? -1.0 : 0.0);
    total.unary("round(float8): float8", Math::rint);
    total.unary("trunc(float8): float8", (Double a) -> a < 0 ? Math.ceil(a) : Math.floor(a));
    total.unary("ceil ceiling(float8): float8", Math::ceil);
    total.unary("floor(float8): float8", Math::floor);
  }

  private static double quotient(double dividend, double divisor) {
    if (divisor == 0 && !Double.isNaN(dividend)) {
      throw divisionByZero();
    }
    return dividend / divisor;
  }

  /** Rounding a double's result to a real gives what arithmetic on reals gives. */
  private static FunctionTable.Binding inexact(DoubleBinaryOperator operation, boolean underflows) {
    return site -> {
      boolean real = site.type().kind() == Type.Kind.REAL;
      return site.binary(
          (Number left, Number right) -> {
            double a = left.doubleValue();
            double b = right.doubleValue();
            double result = operation.applyAsDouble(a, b);
            checkFloat(
                real ? (float) result : result,
                Double.isInfinite(a) || Double.isInfinite(b),
                !underflows || a == 0 || b == 0 || Double.isInfinite(b));
            return real ? (Object) (float) result : (Object) result;
          });
    };
  }

  static double checkFloat(double result, boolean mayBeInfinite, boolean mayBeZero) {
    if (Double.isInfinite(result) && !mayBeInfinite) {
      throw new EvaluationException("value out of range: overflow");
    }
    if (result == 0 && !mayBeZero) {
      throw new EvaluationException("value out of range: underflow");
    }
    return result;
  }
}
