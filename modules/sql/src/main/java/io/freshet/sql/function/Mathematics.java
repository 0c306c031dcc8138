package io.freshet.sql.function;

import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.order.Comparisons;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleBinaryOperator;

/** Roots, powers, logarithms, trigonometry and buckets. */
final class Mathematics {
  private static final double RADIANS_IN_A_DEGREE = Math.PI / 180;

  private Mathematics() {}

  static void register(FunctionTable.Section table) {
    table.unary(
        "sqrt |/(float8): float8",
        (Double x) -> {
          checkRoot(x);
          return Math.sqrt(x);
        });
    table.unary(
        "sqrt(numeric): numeric",
        x -> {
          checkRoot(Numerics.sketch(x));
          return x instanceof BigDecimal decimal ? Numerics.sqrt(decimal) : x;
        });
    table.total().bound("pi(): float8", site -> new Site.Constant(Math.PI));
    table.unary(
        "degrees(float8): float8",
        (Double x) -> Arithmetic.checkFloat(x / RADIANS_IN_A_DEGREE, x.isInfinite(), true));
    table.unary(
        "radians(float8): float8",
        (Double x) -> Arithmetic.checkFloat(x * RADIANS_IN_A_DEGREE, true, x == 0));
    floats(table);
    table.unary("exp(numeric): numeric", Transcendentals::exp);
    table.unary("ln(numeric): numeric", Transcendentals::ln);
    table.unary("log log10(numeric): numeric", x -> Transcendentals.log(BigDecimal.TEN, x));
    table.binary("log(numeric, numeric): numeric", Transcendentals::log);
    table.bound(
        "power pow ^(numeric, numeric): numeric",
        site -> {
          boolean since16 = site.traits().since(16);
          return site.binary((x, y) -> Transcendentals.power(x, y, since16));
        });
    table.bound("width_bucket(numeric, numeric, numeric, int): int", Mathematics::bucket);
    table.bound("width_bucket(float8, float8, float8, int): int", Mathematics::bucket);
  }

  private static void floats(FunctionTable.Section table) {
    table.bound(
        "exp(float8): float8",
        library("exp", (x, y) -> Arithmetic.checkFloat(y, x.isInfinite(), x.isInfinite())));
    Site.Binary<Double, Double> logarithm =
        (x, y) -> {
          checkLogarithm(x);
          return y;
        };
    table.bound("ln(float8): float8", library("ln", logarithm));
    table.bound("log log10(float8): float8", library("log10", logarithm));
    table.total().bound("cbrt ||/(float8): float8", library("cbrt", (x, y) -> y));
    for (String name : List.of("sin", "cos", "tan", "asin", "acos", "atan")) {
      table.bound(
          name + "(float8): float8",
          library(
              name,
              (x, y) -> {
                if (y.isNaN() && !x.isNaN()) {
                  throw new EvaluationException("input is out of range");
                }
                return y;
              }));
    }
    table
        .total()
        .bound(
            "atan2(float8, float8): float8",
            site -> site.<Double, Double>binary(site.traits().mathematics("atan2")::applyAsDouble));
    table.bound(
        "power pow ^(float8, float8): float8",
        site -> {
          DoubleBinaryOperator power = site.traits().mathematics("power");
          return site.binary(
              (Double x, Double y) -> {
                checkPower(x, y, Math.floor(y) == y);
                boolean extreme = x == 0 || x.isInfinite() || y.isInfinite();
                return Arithmetic.checkFloat(power.applyAsDouble(x, y), extreme, extreme);
              });
        });
  }

  /** The check takes the argument and the library's result. */
  private static FunctionTable.Binding library(String name, Site.Binary<Double, Double> check) {
    return site -> {
      DoubleBinaryOperator function = site.traits().mathematics(name);
      return site.unary((Double x) -> check.apply(x, function.applyAsDouble(x, 0)));
    };
  }

  private static void checkRoot(double x) {
    if (x < 0) {
      throw new EvaluationException("cannot take square root of a negative number");
    }
  }

  static void checkLogarithm(double x) {
    if (x <= 0) {
      throw new EvaluationException(
          "cannot take logarithm of " + (x == 0 ? "zero" : "a negative number"));
    }
  }

  static void checkPower(double base, double exponent, boolean whole) {
    if (base == 0 && exponent < 0) {
      throw new EvaluationException("zero raised to a negative power is undefined");
    }
    if (base < 0 && !whole && !Double.isNaN(exponent)) {
      throw new EvaluationException(
          "a negative number raised to a non-integer power yields a complex result");
    }
  }

  private static Evaluator bucket(Site site) {
    boolean numeric = site.type(0).kind() == Type.Kind.NUMERIC;
    boolean since16 = site.traits().since(16);
    boolean exact = numeric && site.traits().since(18);
    Comparator<Object> order = Comparisons.of(site.type(0));
    return site.strict(
        all -> {
          long count = (Long) all.get(3);
          int direction = Integer.signum(order.compare(all.get(2), all.get(1)));
          checkBuckets(all, count, direction);
          if (order.compare(all.get(0), all.get(1)) * direction < 0) {
            return 0L;
          }
          if (order.compare(all.get(0), all.get(2)) * direction >= 0) {
            return NumberCasts.inRange(count + 1, Type.INTEGER);
          }
          long bucket =
              numeric ? numericBucket(all, count, exact) : floatBucket(all, count, since16);
          return since16 ? Math.min(bucket, count) : NumberCasts.inRange(bucket, Type.INTEGER);
        });
  }

  private static void checkBuckets(List<Object> all, long count, int direction) {
    double[] sketches =
        all.stream()
            .limit(3)
            .mapToDouble(each -> each instanceof Double x ? x : Numerics.sketch(each))
            .toArray();
    if (count <= 0) {
      throw new EvaluationException("count must be greater than zero");
    }
    if (Arrays.stream(sketches).anyMatch(Double::isNaN)) {
      throw new EvaluationException("operand, lower bound, and upper bound cannot be NaN");
    }
    if (Double.isInfinite(sketches[1]) || Double.isInfinite(sketches[2])) {
      throw new EvaluationException("lower and upper bounds must be finite");
    }
    if (direction == 0) {
      throw new EvaluationException("lower bound cannot equal upper bound");
    }
  }

  private static long numericBucket(List<Object> all, long count, boolean exact) {
    BigDecimal low = (BigDecimal) all.get(1);
    BigDecimal part = ((BigDecimal) all.get(0)).subtract(low).multiply(BigDecimal.valueOf(count));
    BigDecimal width = ((BigDecimal) all.get(2)).subtract(low);
    return (exact ? part.divide(width, 0, RoundingMode.DOWN) : Numerics.divide(part, width))
            .longValue()
        + 1;
  }

  private static long floatBucket(List<Object> all, long count, boolean since16) {
    double low = (Double) all.get(1);
    double scale = since16 && Double.isInfinite((Double) all.get(2) - low) ? 0.5 : 1;
    double part = (Double) all.get(0) * scale - low * scale;
    double width = (Double) all.get(2) * scale - low * scale;
    double buckets = (double) count;
    double bucket = since16 ? Math.floor(buckets * (part / width)) + 1 : buckets * part / width + 1;
    if (!Double.isFinite(bucket)) {
      throw NumberCasts.outOfRange(Type.INTEGER);
    }
    return (long) bucket;
  }
}
