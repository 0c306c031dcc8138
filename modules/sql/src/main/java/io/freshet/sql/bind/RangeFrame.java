package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Ordering;
import io.freshet.sql.algebra.Query;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Steps;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A RANGE frame with a distance. The window step counts only rows and peers, so an aggregate over
 * such a frame is computed as a subquery over the rows that are near enough.
 *
 * @param start what to add to the current row's sort key; null if unbounded
 */
record RangeFrame(@Nullable Distance start, @Nullable Distance end) {
  /** A constant that is added or subtracted. Without one, the bound is the current row's key. */
  record Distance(String operator, @Nullable Literal amount) {
    Expression from(Expression key, Operations operations) {

      return amount == null ? key : operations.call(operator, List.of(key, amount));
    }
  }

  /**
   * The type of the distances along a sort key. Integers take numeric, so that no bound overflows.
   */
  static Type distanceType(Type key) {
    return switch (key.kind()) {
      case SMALLINT, INTEGER, BIGINT, NUMERIC -> Type.NUMERIC;
      case REAL, DOUBLE -> Type.DOUBLE;
      case DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL -> Type.INTERVAL;
      default ->
          throw new Obstacle("a RANGE distance along " + key.name() + " is not supported", null);
    };
  }

  /** The aggregate's value for a row of {@code input}. */
  Expression aggregate(QueryBinder binder, Rows input, WindowUse use) {
    List<Expression> outer = use.operands().stream().distinct().toList();
    Query copy = new Query(input, outer).renumbered();
    UnaryOperator<Expression> inner = value -> copy.values().get(outer.indexOf(value));
    Operations operations = binder.operations;
    List<Expression> near = new ArrayList<>();
    for (Expression key : use.window().partition()) {
      near.add(operations.call(Call.IS_NOT_DISTINCT, List.of(inner.apply(key), key)));
    }
    Ordering order = use.window().order().get(0);
    Expression key = inner.apply(order.value());
    if (start != null) {
      near.add(within(operations, key, order, start, true));
    }
    if (end != null) {
      near.add(within(operations, key, order, end, false));
    }
    binder.workspace.offer(input);
    Rows rows = copy.rows();
    rows.filter(Terms.and(near));
    AggregateUse aggregate =
        requireNonNull(use.aggregate()).map(inner).inOrder(List.of(order.map(inner)));
    Field result = binder.workspace.column(aggregate.type());
    Steps.aggregate(rows, List.of(), List.of(aggregate.call(rows)), List.of(result));
    return binder
        .workspace
        .subqueries()
        .scalar(new Query(rows, List.of(aggregate.orEmpty(result))));
  }

  /**
   * Whether a key lies on the frame's side of one bound. NULLs are peers at one end of the order.
   */
  private static Expression within(
      Operations operations, Expression key, Ordering current, Distance bound, boolean isStart) {
    Expression keyIsNull = Call.test(Call.IS_NULL, key);
    boolean nullsInside = current.nullsFirst() != isStart;
    Expression compared =
        operations.call(
            isStart == current.descending() ? "<=" : ">=",
            List.of(key, bound.from(current.value(), operations)));
    return operations.call(
        Call.CASE,
        List.of(
            Call.test(Call.IS_NULL, current.value()),
            nullsInside ? keyIsNull : Literal.TRUE,
            keyIsNull,
            Literal.of(nullsInside),
            compared));
  }
}
