package io.freshet.sql.algebra;

import io.freshet.core.value.Type;
import io.freshet.sql.function.Functions;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Expressions while a plan is built. A field's index is then a number that names one column
 * throughout the view, not a place in a row. Negative numbers name the clock and subqueries.
 */
public final class Terms {
  public static final Field CLOCK = new Field(-1, Type.TIMESTAMPTZ);

  private Terms() {}

  public static Literal integer(long value, Type type) {
    return new Literal(Long.toString(value), type);
  }

  public static Literal nothing(Type type) {
    return new Literal(null, type);
  }

  public static Expression and(List<Expression> conditions) {
    return connect(Call.AND, conditions, Literal.TRUE);
  }

  public static Expression or(List<Expression> conditions) {
    return connect(Call.OR, conditions, Literal.FALSE);
  }

  private static Expression connect(String name, List<Expression> conditions, Literal neutral) {
    List<Expression> rest = conditions.stream().filter(c -> !c.equals(neutral)).toList();
    return switch (rest.size()) {
      case 0 -> neutral;
      case 1 -> rest.get(0);
      default -> new Call(name, rest, Type.BOOLEAN);
    };
  }

  /** CASE with one condition, of the type of its ELSE. */
  static Expression choose(Expression condition, Expression then, Expression otherwise) {
    return new Call(Call.CASE, List.of(condition, then, otherwise), otherwise.type());
  }

  /** The value where the condition is true, and NULL elsewhere. */
  static Expression onlyIf(Expression condition, Expression value) {
    return choose(condition, value, nothing(value.type()));
  }

  /** The value, which raises no error unless the condition is true. */
  public static Expression guard(Expression condition, Expression value) {
    return isPlain(value) && !Functions.canFail(value) ? value : onlyIf(condition, value);
  }

  static List<Expression> conjuncts(Expression condition) {
    if (condition instanceof Call call && call.name().equals(Call.AND)) {
      return call.arguments().stream().flatMap(part -> conjuncts(part).stream()).toList();
    }
    return condition.equals(Literal.TRUE) ? List.of() : List.of(condition);
  }

  /** The numbers of the columns that the expressions read. */
  public static Set<Integer> columns(Collection<? extends Expression> expressions) {
    TreeSet<Integer> numbers = new TreeSet<>();
    expressions.forEach(expression -> expression.forEachField(f -> numbers.add(f.index())));
    return numbers.tailSet(0);
  }

  public static Set<Integer> columns(Expression expression) {
    return columns(List.of(expression));
  }

  private static boolean reads(Expression expression, Predicate<Field> wanted) {
    return expression instanceof Call call
        ? call.arguments().stream().anyMatch(argument -> reads(argument, wanted))
        : expression instanceof Field field && wanted.test(field);
  }

  public static boolean readsClock(Expression expression) {
    return reads(expression, field -> field.index() == CLOCK.index());
  }

  public static boolean readsColumns(Expression expression) {
    return reads(expression, field -> field.index() >= 0);
  }

  /** Whether it holds neither the clock nor a subquery, so that a row is enough to evaluate it. */
  public static boolean isPlain(Expression expression) {
    return !reads(expression, field -> field.index() < 0);
  }

  /** Whether it can change, but is the same for all rows at any one time. */
  static boolean isBound(Expression expression) {
    return !readsColumns(expression) && !isPlain(expression);
  }

  /** Replaces the outermost parts for which the function gives something. */
  public static Expression replace(
      Expression expression, Function<Expression, @Nullable Expression> replacement) {
    Expression replaced = replacement.apply(expression);
    if (replaced != null) {
      return replaced;
    } else if (expression instanceof Call call) {
      return withArguments(
          call, call.arguments().stream().map(part -> replace(part, replacement)).toList());
    }
    return expression;
  }

  static Call withArguments(Call call, List<Expression> arguments) {
    return new Call(call.name(), List.copyOf(arguments), call.type());
  }

  /** Replaces columns by their numbers. */
  static Expression substitute(Expression expression, Map<Integer, ? extends Expression> values) {
    return replace(
        expression,
        part -> {
          Expression value = part instanceof Field field ? values.get(field.index()) : null;
          return value instanceof Field other ? new Field(other.index(), part.type()) : value;
        });
  }

  static List<Expression> substitute(
      List<Expression> expressions, Map<Integer, ? extends Expression> values) {
    return expressions.stream().map(expression -> substitute(expression, values)).toList();
  }

  public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
    return Stream.<T>concat(first.stream(), second.stream()).toList();
  }
}
