package io.freshet.sql.optimize;

import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/** Reads and rewrites the fields of expressions. */
final class Expressions {
  /** Bounds what inlining may build, since each level of a plan could double an expression. */
  private static final int MOST_GROWTH = 200;

  private static final int MOST_DEPTH = 50;

  private Expressions() {}

  static BitSet fields(Expression expression) {
    return fields(List.of(expression));
  }

  static BitSet fields(List<Expression> expressions) {
    BitSet fields = new BitSet();
    expressions.forEach(each -> each.forEachField(field -> fields.set(field.index())));
    return fields;
  }

  /** Whether it reads no column but those from {@code start} up to {@code end}. */
  static boolean readsOnly(Expression expression, int start, int end) {
    return fields(expression).stream().allMatch(place -> start <= place && place < end);
  }

  static boolean isCall(Expression expression, String name) {
    return expression instanceof Call call && call.name().equals(name);
  }

  /** A call's arguments; none for a field or a literal. */
  static List<Expression> arguments(Expression expression) {
    return expression instanceof Call call ? call.arguments() : List.of();
  }

  static Expression move(Expression expression, IntUnaryOperator place) {
    return replace(expression, field -> new Field(place.applyAsInt(field.index()), field.type()));
  }

  static List<Expression> move(List<Expression> expressions, IntUnaryOperator place) {
    return expressions.stream().map(expression -> move(expression, place)).toList();
  }

  /**
   * An expression over a projection as one over its input. Empty if that would grow too large, or
   * if a field gives a computed value another collation or modifier, which only a field can.
   */
  static Optional<Expression> inline(Expression expression, List<Expression> values) {
    List<Field> computed = new ArrayList<>();
    expression.forEachField(computed::add);
    computed.removeIf(field -> values.get(field.index()) instanceof Field);
    long growth = 0;
    for (Field field : computed) {
      Expression value = values.get(field.index());
      if (!value.type().equals(field.type())) {
        return Optional.empty();
      }
      growth += size(value) - 1;
    }
    Expression inlined =
        replace(
            expression,
            field ->
                values.get(field.index()) instanceof Field source
                    ? new Field(source.index(), field.type())
                    : values.get(field.index()));
    boolean small = growth <= MOST_GROWTH && depth(inlined) <= MOST_DEPTH;
    return small || growth == 0 || expression instanceof Field
        ? Optional.of(inlined)
        : Optional.empty();
  }

  private static int depth(Expression expression) {
    return 1 + arguments(expression).stream().mapToInt(Expressions::depth).max().orElse(0);
  }

  private static long size(Expression expression) {
    return 1 + arguments(expression).stream().mapToLong(Expressions::size).sum();
  }

  private static Expression replace(Expression expression, Function<Field, Expression> value) {
    if (expression instanceof Call call) {
      return new Call(
          call.name(),
          call.arguments().stream().map(argument -> replace(argument, value)).toList(),
          call.type());
    }
    return expression instanceof Field field ? value.apply(field) : expression;
  }
}
