package io.freshet.sql.answer;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import java.util.List;

/** Knows where equal values can be spelled differently. */
final class ValueSpelling {
  private ValueSpelling() {}

  /** Whether two values of a type can be equal without being the same. */
  static boolean varies(Type type) {
    if (type.dialect() == Dialect.MYSQL) {
      return isFloat(type) || Comparisons.foldsText(type);
    }
    return switch (type.kind()) {
      case REAL, DOUBLE, INTERVAL, JSONB -> true;
      case NUMERIC, CHAR -> type.modifiers().isEmpty();
      case ARRAY -> varies(requireNonNull(type.element()));
      default -> false;
    };
  }

  /** Whether the equal values of a column are the same, by its type or by having one scale. */
  static boolean isUniform(Plan plan, int column) {
    Type type = plan.types().get(column);
    if (!varies(type)) {
      return true;
    }
    if (type.kind() != Type.Kind.NUMERIC || plan instanceof Plan.Leaf) {
      return false;
    }
    Plan input = plan.inputs().get(0);
    int width = input.types().size();
    if (plan instanceof Plan.Project project) {
      return hasOneScale(project.expressions().get(column), input);
    } else if (plan instanceof Plan.Aggregate aggregate) {
      List<Integer> keys = aggregate.keys();
      if (column < keys.size()) {
        return isUniform(input, keys.get(column));
      }
      AggregateCall call = aggregate.calls().get(column - keys.size());
      return switch (call.kind()) {
        case SUM, MIN, MAX, SINGLE_VALUE -> isUniform(input, call.arguments().get(0));
        default -> false;
      };
    } else if (plan instanceof Plan.Join join && column >= width) {
      return isUniform(join.right(), column - width);
    }
    return !(plan instanceof Plan.Union) && column < width && isUniform(input, column);
  }

  private static boolean hasOneScale(Expression value, Plan input) {
    if (value instanceof Expression.Field field) {
      return isUniform(input, field.index());
    }
    if (!(value instanceof Expression.Call call) || !varies(value.type())) {
      return true;
    }
    List<Expression> arguments = call.arguments();
    return switch (call.name()) {
      case "+", "-", "*", "abs", Expression.Call.CAST ->
          arguments.stream().allMatch(each -> isDecimal(each.type()) && hasOneScale(each, input));
      case "round", "trunc", "floor", "ceil", "ceiling" ->
          arguments.stream().skip(1).allMatch(Expression.Literal.class::isInstance);
      case "extract" ->
          arguments.get(0) instanceof Expression.Literal part
              && !"julian".equalsIgnoreCase(part.text());
      default -> false;
    };
  }

  /** Whether it is an integer or numeric. */
  static boolean isDecimal(Type type) {
    return switch (type.kind()) {
      case SMALLINT, INTEGER, BIGINT, NUMERIC -> true;
      default -> false;
    };
  }

  static boolean isFloat(Type type) {
    return type.kind() == Type.Kind.REAL || type.kind() == Type.Kind.DOUBLE;
  }
}
