package io.freshet.sql.answer;

import io.freshet.core.value.Type;
import io.freshet.sql.answer.Likeness.Near;
import io.freshet.sql.answer.Likeness.Shuffled;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.AggregateCall.Kind;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The freedom of aggregates over groups whose rows are certain.
 *
 * @param shape the input's
 * @param keys the columns that a group's rows agree in
 */
record AggregateFreedom(Plan input, Shape shape, List<Integer> keys) {
  Freedom of(AggregateCall call) {
    Freedom result = call.arguments().isEmpty() ? Freedom.NONE : ofArguments(call);
    if (call.filter() >= 0) {
      result = result.openedAs(shape.column(call.filter()));
    }
    Cause uncounted = call.distinct() ? shape.unsettled(call.arguments()) : null;
    return (uncounted == null ? result : result.opened(uncounted)).untied();
  }

  /** The freedom of a column when one row's value stands for all that equal it. */
  Freedom ofRepresentative(int column) {
    List<Integer> given = new ArrayList<>(keys);
    given.add(column);
    Freedom own = shape.column(column);
    return own.likeness() instanceof Likeness.Same
            && !FixedColumns.of(input, given).contains(column)
        ? own.with(Likeness.EQUAL)
        : own;
  }

  private Freedom ofArguments(AggregateCall call) {
    int column = call.arguments().get(0);
    Freedom value = argument(call, column);
    return switch (call.kind()) {
      case COUNT -> value.with(Likeness.SAME);
      case BOOL_AND, BOOL_OR, SINGLE_VALUE -> value;
      case SUM, AVG, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> ofSum(call, value);
      case MIN, MAX, MODE, PERCENTILE_DISC, PERCENTILE_CONT ->
          ofChoice(call, ofRepresentative(column));
      case STRING_AGG, ARRAY_AGG, JSON_AGG, JSONB_AGG, JSON_OBJECT_AGG, JSONB_OBJECT_AGG ->
          ofList(call);
    };
  }

  private Freedom argument(AggregateCall call, int column) {
    return call.distinct() ? ofRepresentative(column) : shape.column(column);
  }

  private static Freedom ofSum(AggregateCall call, Freedom term) {
    Type type = call.type();
    Freedom sum = term;
    if (ValueSpelling.isFloat(type)) {
      sum = term.or(Freedom.of(type.kind() == Type.Kind.REAL ? Near.REAL : Near.DOUBLE));
    } else if (term.likeness() instanceof Likeness.Equal && call.kind() != Kind.SUM) {
      sum = ValueSpelling.isDecimal(type) ? term.with(Near.DOUBLE) : term.opened(Cause.SPELLING);
    }
    // Each term can be a step off, and there is no telling how many there are.
    return sum.likeness() instanceof Near near && near.step() > 0 ? sum.opened(Cause.FLOATS) : sum;
  }

  /** Of equally frequent values, both the source and Freshet take the first for the MODE. */
  private static Freedom ofChoice(AggregateCall call, Freedom value) {
    if (value.likeness() instanceof Near) {
      if (call.type().kind() == Type.Kind.ARRAY) {
        return Freedom.NONE.opened(value.cause());
      }
      return call.kind() == Kind.MODE ? value.opened(Cause.FLOATS) : value;
    }
    return value.likeness() instanceof Shuffled ? value.opened(Cause.ELEMENT_ORDER) : value;
  }

  private Freedom ofList(AggregateCall call) {
    Freedom element =
        Freedom.anyOf(call.arguments().stream().map(at -> argument(call, at)).toList());
    Type.Kind kind = call.type().kind();
    boolean ordered = isOrdered(call);
    Freedom list = ordered ? Freedom.NONE : ofUnordered(call);
    if (element.likeness() instanceof Likeness.Same) {
      return list.openedAs(element);
    }
    if (element.likeness() instanceof Shuffled inner
        && inner.delimiter() == null
        && (kind == Type.Kind.JSON || kind == Type.Kind.JSONB)) {
      return list.with(Shuffled.DEEP).openedAs(element);
    }
    boolean keepsEquality =
        call.kind() == Kind.ARRAY_AGG
            || (call.kind() == Kind.JSONB_AGG
                && ValueSpelling.isDecimal(input.types().get(call.arguments().get(0))));
    return ordered && keepsEquality && element.isSettled() ? element : list.opened(element.cause());
  }

  /** Whether the rows that the order leaves tied give the same elements. */
  private boolean isOrdered(AggregateCall call) {
    if (call.distinct()) {
      // The source finds the distinct values by sorting them.
      return true;
    }
    List<Integer> given = new ArrayList<>(keys);
    call.order().stream()
        .map(SortKey::column)
        .takeWhile(column -> shape.column(column).isSettled())
        .forEach(given::add);
    if (call.kind() == Kind.JSONB_OBJECT_AGG) {
      // The members are sorted, so the order only decides which value of a repeated key is kept.
      given.add(call.arguments().get(0));
    }
    Set<Integer> fixed = FixedColumns.of(input, given);
    return fixed.containsAll(call.arguments());
  }

  private Freedom ofUnordered(AggregateCall call) {
    if (call.kind() == Kind.JSONB_OBJECT_AGG) {
      return Freedom.NONE.opened(Cause.ELEMENT_ORDER);
    }
    if (call.kind() != Kind.STRING_AGG) {
      return Freedom.of(Shuffled.LIST);
    }
    Expression.Literal delimiter = literal(input, call.arguments().get(1));
    // Delimiters that vary are guessed to start with a comma, as those of a json_agg do.
    return delimiter == null
        ? Freedom.of(new Shuffled(",", false)).opened(Cause.ELEMENT_ORDER)
        : Freedom.of(new Shuffled(Objects.requireNonNullElse(delimiter.text(), ""), false));
  }

  private static Expression.@Nullable Literal literal(Plan plan, int column) {
    if (plan instanceof Plan.Window window && column < window.input().types().size()) {
      return literal(window.input(), column);
    }
    if (!(plan instanceof Plan.Project project)) {
      return null;
    }
    Expression value = project.expressions().get(column);
    if (value instanceof Expression.Field field) {
      return literal(project.input(), field.index());
    }
    return value instanceof Expression.Literal literal ? literal : null;
  }
}
