package io.freshet.sql.algebra;

import io.freshet.core.row.Row;
import io.freshet.core.text.DateTimes;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Interval;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.function.Linker;
import io.freshet.sql.function.Typing;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Operators;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a comparison of an age, such as {@code extract(epoch FROM now() - at) / 3600 < 48}, so
 * that the clock stands alone. The measure never falls as the age grows, so there is one age at
 * which the answer turns. It is found by trying the measure out, which keeps all its rounding.
 */
final class ClockAges {
  /** Far enough for any real span, and near enough that the clock moved by it stays a date. */
  private static final long MOST_DAYS = 365_000;

  private static final Set<Type.Kind> NUMBERS =
      Set.of(Type.Kind.INTEGER, Type.Kind.BIGINT, Type.Kind.NUMERIC, Type.Kind.DOUBLE);

  private final Typing resolver;
  private final Expression measure;
  private final Expression limit;
  private final Call age;
  private final boolean inDays;

  private ClockAges(Typing resolver, Expression measure, Expression limit, Call age) {
    this.resolver = resolver;
    this.measure = measure;
    this.limit = limit;
    this.age = age;
    this.inDays = age.type().kind() != Type.Kind.INTERVAL;
  }

  /** An equal condition with the row on one side and the clock on the other, if there is one. */
  static @Nullable Expression isolate(Call comparison, Typing resolver) {
    for (int side = 0; side < 2; side++) {
      Expression limit = comparison.arguments().get(1 - side);
      if (isConstant(limit)) {
        Expression measure =
            Terms.replace(comparison.arguments().get(side), part -> asOneEpoch(part, resolver));
        Call age = ageUnder(measure);
        String operator = side == 0 ? comparison.name() : Operators.swapped(comparison.name());
        return age == null ? null : new ClockAges(resolver, measure, limit, age).compare(operator);
      }
    }
    return null;
  }

  /** The difference of two epochs as the epoch of their difference. */
  private static @Nullable Expression asOneEpoch(Expression expression, Typing resolver) {
    if (expression instanceof Call minus
        && Linker.plainName(minus).equals("-")
        && minus.arguments().size() == 2
        && minus.arguments().stream().allMatch(ClockAges::isExactEpoch)) {
      List<Expression> first = ((Call) minus.arguments().get(0)).arguments();
      Expression second = ((Call) minus.arguments().get(1)).arguments().get(1);
      if (Clocks.isTimestamp(second) && first.get(1).type().kind() == second.type().kind()) {
        return resolver.call(
            "extract", List.of(first.get(0), resolver.call("-", List.of(first.get(1), second))));
      }
    }
    return null;
  }

  private static boolean isExactEpoch(Expression expression) {
    return expression instanceof Call call
        && Linker.plainName(call).equals("extract")
        && Clocks.hasUnit(call, "epoch");
  }

  /** The age that the measure reads, if it never falls as that grows. */
  private static @Nullable Call ageUnder(Expression measure) {
    if (!(measure instanceof Call call)) {
      return null;
    } else if (isAge(call)) {
      return call;
    }
    List<Expression> varying = call.arguments().stream().filter(a -> !isConstant(a)).toList();
    if (varying.size() != 1 || !NUMBERS.contains(call.type().kind())) {
      return null;
    }
    Expression operand = varying.get(0);
    boolean isFirst = call.arguments().get(0).equals(operand);
    boolean rises =
        switch (Linker.plainName(call)) {
          case "extract", "date_part" -> Clocks.hasUnit(call, "epoch|days?");
          case Call.CAST, "floor", "ceil", "ceiling", "round", "trunc" -> isFirst;
          case "+" -> true;
          case "-" -> isFirst && call.arguments().size() == 2;
          case "*" -> isPositive(call.arguments().get(isFirst ? 1 : 0));
          case "/" -> isFirst && isPositive(call.arguments().get(1));
          default -> false;
        };
    return rises ? ageUnder(operand) : null;
  }

  private static boolean isAge(Call call) {
    List<Expression> sides = call.arguments();
    return Linker.plainName(call).equals("-")
        && sides.size() == 2
        && sides.get(0).type().kind() == sides.get(1).type().kind()
        && (Clocks.isTimestamp(sides.get(0)) || sides.get(0).type().kind() == Type.Kind.DATE)
        && Terms.isBound(sides.get(0)) != Terms.isBound(sides.get(1));
  }

  /** Whether it is a constant, and the same one in every time zone. */
  private static boolean isConstant(Expression expression) {
    return expression.type().kind() != Type.Kind.TIMESTAMPTZ
        && (expression instanceof Call call
            ? call.arguments().stream().allMatch(ClockAges::isConstant)
            : expression instanceof Literal);
  }

  private static boolean isPositive(Expression constant) {
    try {
      return new Linker("UTC").link(constant).evaluate(Row.EMPTY) instanceof Number number
          && number.doubleValue() > 0;
    } catch (EvaluationException e) {
      return false;
    }
  }

  private @Nullable Expression compare(String operator) {
    Long reached = leastAge(">=");
    Long passed = leastAge(">");
    if (reached == null || passed == null) {
      return null;
    }
    return switch (operator) {
      case "<", ">=" -> shift(operator, reached);
      case "<=", ">" -> shift(operator, passed - 1);
      default -> {
        Expression within =
            reached == passed - 1
                ? shift(Call.EQUALS, reached)
                : Terms.and(List.of(shift(">=", reached), shift("<", passed)));
        yield operator.equals(Call.EQUALS) ? within : Call.not(within);
      }
    };
  }

  /** In days or microseconds; null if the comparison does not turn, or fails on the way. */
  private @Nullable Long leastAge(String operator) {
    Field trial = new Field(0, age.type());
    Expression tried = Terms.replace(measure, part -> part.equals(age) ? trial : null);
    Evaluator comparison = new Linker("UTC").link(Call.test(operator, tried, limit));
    try {
      return turn(
          span ->
              comparison.evaluate(Row.of(inDays ? span : asSubtractionGives(span)))
                      instanceof Boolean holds
                  && holds);
    } catch (EvaluationException e) {
      return null;
    }
  }

  private static Interval asSubtractionGives(long micros) {
    return new Interval(0, (int) (micros / DateTimes.DAY), micros % DateTimes.DAY);
  }

  /** It widens its search from zero, because a measure may overflow far from its limit. */
  private @Nullable Long turn(LongPredicate holds) {
    long most = inDays ? MOST_DAYS : MOST_DAYS * DateTimes.DAY;
    long low = -1;
    long high = 1;
    while (holds.test(low) || !holds.test(high)) {
      if (high > most) {
        return null;
      }
      low *= 2;
      high *= 2;
    }
    while (high - low > 1) {
      long middle = low + (high - low) / 2;
      if (holds.test(middle)) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return high;
  }

  /** The span has no days, which would follow the calendar. */
  private Expression shift(String operator, long distance) {
    Literal span =
        inDays
            ? Terms.integer(distance, Type.INTEGER)
            : new Literal(
                ValueText.format(new Interval(0, 0, distance), Type.INTERVAL), Type.INTERVAL);
    Expression first = age.arguments().get(0);
    Expression second = age.arguments().get(1);
    return Terms.isBound(first)
        ? Call.test(operator, resolver.call("-", List.of(first, span)), second)
        : Call.test(operator, first, resolver.call("+", List.of(second, span)));
  }
}
