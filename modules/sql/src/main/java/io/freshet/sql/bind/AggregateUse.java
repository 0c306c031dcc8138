package io.freshet.sql.bind;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Ordering;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.AggregateCall.Kind;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An aggregate as a query writes it, over expressions that are not yet columns. */
record AggregateUse(
    Kind kind,
    List<Expression> arguments,
    boolean distinct,
    @Nullable Expression filter,
    List<Ordering> order,
    List<Literal> constants,
    Type type) {

  AggregateUse {
    order = kind.isOrdered() ? order : List.of();
  }

  /** The result in a correlated subquery, where an outer row without a group sees only NULLs. */
  Expression orEmpty(Field result) {
    return kind == Kind.COUNT
        ? new Call(Call.COALESCE, List.of(result, Terms.integer(0, type)), type)
        : result;
  }

  List<Expression> operands() {
    List<Expression> operands = new ArrayList<>(arguments);
    order.forEach(ordering -> operands.add(ordering.value()));
    if (filter != null) {
      operands.add(filter);
    }
    return operands;
  }

  AggregateUse map(UnaryOperator<Expression> change) {
    return new AggregateUse(
        kind,
        arguments.stream().map(change).toList(),
        distinct,
        filter == null ? null : change.apply(filter),
        order.stream().map(ordering -> ordering.map(change)).toList(),
        constants,
        type);
  }

  /** Without an order of its own it takes its input's, as it would on the source. */
  AggregateUse inOrder(List<Ordering> inputOrder) {
    List<Ordering> effective = order.isEmpty() && !distinct ? inputOrder : order;
    if (distinct) {
      // The source finds the distinct values by sorting them.
      List<Expression> sorted = order.stream().map(Ordering::value).toList();
      effective =
          Terms.concat(
              order,
              arguments.stream()
                  .filter(a -> !sorted.contains(a) && !(a instanceof Literal))
                  .map(Ordering::ascending)
                  .toList());
    }
    return new AggregateUse(kind, arguments, distinct, filter, effective, constants, type);
  }

  /** Computes the operands. One that can fail is computed only for rows that pass the filter. */
  AggregateCall call(Rows rows) {
    Field passes = filter == null ? null : rows.compute(filter);
    Map<Expression, Expression> columns = new HashMap<>();
    UnaryOperator<Expression> column =
        value ->
            columns.computeIfAbsent(
                value, key -> rows.compute(passes == null ? key : Terms.guard(passes, key)));
    return new AggregateCall(
        kind,
        arguments.stream().map(column).map(rows::place).toList(),
        distinct,
        passes == null ? -1 : rows.place(passes),
        rows.sortKeys(order.stream().map(ordering -> ordering.map(column)).toList()),
        constants,
        type);
  }
}
