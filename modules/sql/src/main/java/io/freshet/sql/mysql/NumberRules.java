package io.freshet.sql.mysql;

import static io.freshet.sql.function.mysql.MysqlTypes.family;
import static io.freshet.sql.function.mysql.MysqlTypes.isUnsigned;
import static io.freshet.sql.function.mysql.MysqlTypes.scale;
import static io.freshet.sql.mysql.Conversions.number;
import static io.freshet.sql.mysql.PredicateRules.each;

import io.freshet.core.value.Type;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.function.mysql.MysqlTypes.Digits;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Literal;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Types arithmetic and the functions of numbers. */
final class NumberRules {
  /** MariaDB gives some doubles a fixed count of decimals, which changes how they compute. */
  private static final Type FIXED_DOUBLE = MysqlTypes.DOUBLE.withModifiers(List.of(0, 0));

  private final Session session;

  NumberRules(Session session) {
    this.session = session;
  }

  /** A number has the first of BIGINT, BIGINT UNSIGNED and DECIMAL that holds it. */
  static Literal literal(String digits) {
    if (digits.toLowerCase(Locale.ROOT).contains("e")) {
      return new Literal(digits, MysqlTypes.DOUBLE);
    }
    BigDecimal value = new BigDecimal(digits);
    int bits = value.toBigInteger().bitLength();
    Type type = decimal(value.scale(), Digits.FIRM);
    if (value.precision() > MysqlTypes.PRECISION) {
      throw new NotFastException("a number of so many digits", null);
    } else if (!digits.contains(".") && bits < Long.SIZE) {
      type = MysqlTypes.BIGINT;
    } else if (!digits.contains(".") && bits == Long.SIZE && value.signum() > 0) {
      type = MysqlTypes.UNSIGNED;
    }
    return new Literal(value.toPlainString(), type);
  }

  private static Type decimal(int scale, Digits digits) {
    if (scale > MysqlTypes.SCALE) {
      throw new NotFastException(
          "a decimal with more than " + MysqlTypes.SCALE + " digits after its point",
          "round the operands");
    }
    return MysqlTypes.decimal(scale, digits);
  }

  /** Null if the name is not one of these. */
  @Nullable Expression call(String name, List<Expression> arguments) {
    if (arguments.isEmpty()) {
      return null;
    }
    Expression first = arguments.get(0);
    return switch (name) {
      case "-" -> arguments.size() == 1 ? negate(number(first)) : arithmetic(name, arguments);
      case "+", "*", "/", "%", "div" -> arithmetic(name, arguments);
      case "mod" -> arithmetic("%", arguments);
      case "abs" -> MysqlFunctions.call(name, sameKind(number(first).type()), number(first));
      case "sign" -> MysqlFunctions.call(name, MysqlTypes.BIGINT, number(first));
      case "sqrt" -> MysqlFunctions.call(name, MysqlTypes.DOUBLE, Conversions.toDouble(first));
      case "round" -> round(name, number(first), arguments);
      case "truncate" -> round("trunc", number(first), arguments);
      case "floor" -> round(name, number(first), arguments);
      case "ceil", "ceiling" -> round("ceil", number(first), arguments);
      case "cast as signed" -> MysqlFunctions.call("integer", MysqlTypes.BIGINT, castable(first));
      case "cast as unsigned" ->
          MysqlFunctions.call("integer", MysqlTypes.UNSIGNED, castable(first));
      case "cast as decimal", "cast as dec" -> toDecimal(arguments);
      case "cast as double" -> arguments.size() == 1 ? Conversions.toDouble(first) : null;
      default -> null;
    };
  }

  private static Expression castable(Expression value) {
    return family(value) == Family.TEXT ? Conversions.numeral(value) : number(value);
  }

  private static Type integer(boolean unsigned) {
    return unsigned ? MysqlTypes.UNSIGNED : MysqlTypes.BIGINT;
  }

  /** The type of a result that is much like its argument. */
  private static Type sameKind(Type type) {
    return switch (family(type)) {
      case INTEGER -> integer(isUnsigned(type));
      case DECIMAL -> decimal(scale(type), MysqlTypes.digits(type));
      default -> MysqlTypes.DOUBLE;
    };
  }

  private static Expression negate(Expression value) {
    String text = Conversions.literalText(value);
    if (text != null && family(value) == Family.INTEGER) {
      return literal(new BigInteger(text).negate().toString());
    }
    Type type = family(value) == Family.INTEGER ? MysqlTypes.BIGINT : sameKind(value.type());
    return Conversions.folded(MysqlFunctions.call("negate", type, value));
  }

  private Expression arithmetic(String name, List<Expression> written) {
    List<Expression> operands = each(written, operand -> Conversions.certain(number(operand)));
    Type left = operands.get(0).type();
    Type right = operands.get(1).type();
    boolean unsigned = isUnsigned(left) || (isUnsigned(right) && !name.equals("%"));
    if (family(left) == Family.FLOAT || family(right) == Family.FLOAT) {
      if (name.equals("div")) {
        throw new NotFastException("DIV of floating-point numbers", "write TRUNCATE(a / b, 0)");
      }
      return MysqlFunctions.call(name, MysqlTypes.DOUBLE, each(operands, Conversions::toDouble));
    } else if (name.equals("/")) {
      return divide(operands.get(0), operands.get(1));
    } else if (name.equals("div")
        || (family(left) == Family.INTEGER && family(right) == Family.INTEGER)) {
      unsigned &= !(name.equals("-") && session.hasMode("NO_UNSIGNED_SUBTRACTION"));
      return MysqlFunctions.call(name, integer(unsigned), operands);
    }
    int scale = name.equals("*") ? scale(left) + scale(right) : Math.max(scale(left), scale(right));
    return MysqlFunctions.call(
        name, decimal(scale, MysqlTypes.digits(left).or(MysqlTypes.digits(right))), operands);
  }

  private Expression divide(Expression dividend, Expression divisor) {
    if (session.roundsQuotients()) {
      return Conversions.settled(quotient(dividend, divisor, Digits.HIDDEN));
    }
    // A divisor such as 100 leaves nothing but zeros beyond the digits that are shown.
    String constant = Conversions.literalText(divisor);
    BigDecimal by = constant == null ? BigDecimal.ZERO : new BigDecimal(constant);
    boolean ends = by.signum() != 0 && BigDecimal.TEN.pow(increment()).remainder(by).signum() == 0;
    return quotient(
        dividend,
        divisor,
        MysqlTypes.digits(dividend.type()).or(ends ? Digits.UNEVEN : Digits.HIDDEN));
  }

  Expression quotient(Expression dividend, Expression divisor, Digits digits) {
    return MysqlFunctions.call(
        "/", decimal(scale(dividend.type()) + increment(), digits), dividend, divisor);
  }

  private int increment() {
    return (int) session.number("div_precision_increment");
  }

  private Expression round(String name, Expression value, List<Expression> arguments) {
    int digits = arguments.size() > 1 ? constant(arguments.get(1), "the digits of " + name) : 0;
    Type type = value.type();
    Type result;
    if (family(type) == Family.INTEGER) {
      result = sameKind(type);
      digits = Math.min(digits, 0);
    } else if (family(type) == Family.FLOAT) {
      result = session.isMariaDb() ? FIXED_DOUBLE : MysqlTypes.DOUBLE;
    } else if (digits > scale(type) && !session.roundingWidens()) {
      if (MysqlTypes.digits(type).hidesAny()) {
        throw new NotFastException(
            name + " of a quotient to more digits than it shows", "round to " + scale(type));
      }
      return Conversions.settled(value);
    } else {
      requireVisible(value, name.equals("round") ? digits : digits + 1);
      result = decimal(Math.max(0, digits), Digits.FIRM);
    }
    return MysqlFunctions.call(name, result, value, Conversions.integer(digits));
  }

  /** Refuses to look at more digits than are shown, where the source may not have them. */
  private static void requireVisible(Expression value, int digits) {
    if (digits > scale(value.type())) {
      Conversions.certain(value);
    }
  }

  private static Expression toDecimal(List<Expression> arguments) {
    int precision = arguments.size() > 1 ? constant(arguments.get(1), "a precision") : 0;
    int scale = arguments.size() > 2 ? constant(arguments.get(2), "a scale") : 0;
    Expression value = castable(arguments.get(0));
    requireVisible(value, scale);
    Type type =
        decimal(scale, Digits.FIRM).withModifiers(List.of(precision == 0 ? 10 : precision, scale));
    return MysqlFunctions.call("decimal", type, value);
  }

  /** An argument that decides the type of the result. */
  static int constant(Expression value, String what) {
    String text = Conversions.literalText(value);
    if (text == null || family(value) != Family.INTEGER || !text.matches("-?\\d\\d?")) {
      throw new NotFastException(what + " as anything but a small constant", null);
    }
    return Integer.parseInt(text);
  }
}
