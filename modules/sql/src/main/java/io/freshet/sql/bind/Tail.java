package io.freshet.sql.bind;

import io.freshet.sql.algebra.Ordering;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Steps;
import io.freshet.sql.parse.Form;
import io.freshet.sql.plan.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** The ORDER BY, LIMIT and OFFSET of a query. */
final class Tail {
  private final QueryBinder binder;
  private final List<Ordering> order;
  private @Nullable SqlNode limiting;
  private long offset;
  private long limit = Long.MAX_VALUE;
  private boolean withTies;

  /** Binds the clauses; {@code sortValue} gives what an item of ORDER BY sorts by. */
  Tail(
      QueryBinder binder,
      List<SqlNode> clauses,
      ExpressionBinder expressions,
      Function<SqlNode, Expression> sortValue) {
    this.binder = binder;
    List<Ordering> sorted = new ArrayList<>();
    for (SqlNode clause : clauses) {
      binder.refusals.attempt(
          () -> {
            if (Form.SORT.matches(clause)) {
              sorted.add(ordering(clause, sortValue));
            } else if (Form.LIMIT.matches(clause)) {
              limit = count(clause, expressions, Long.MAX_VALUE);
              withTies = !Form.label(clause).isEmpty();
            } else {
              offset = count(clause, expressions, 0);
            }
          });
    }
    this.order = List.copyOf(sorted);
  }

  static Ordering ordering(SqlNode item, Function<SqlNode, Expression> sortValue) {
    String direction = Form.label(item);
    return new Ordering(
        sortValue.apply(Form.operand(item, 0)),
        direction.startsWith("desc"),
        direction.endsWith("first"));
  }

  private long count(SqlNode clause, ExpressionBinder expressions, long ifNull) {
    limiting = clause;
    Long count = expressions.count(Form.operand(clause, 0), String.valueOf(Form.of(clause)));
    return count == null ? ifNull : count;
  }

  boolean limits() {
    return limiting != null;
  }

  List<Ordering> order() {
    return order;
  }

  /** Limits the rows, whose order is {@link #order} as they now spell it. */
  void apply(Rows rows, List<Ordering> finalOrder) {
    if (!finalOrder.isEmpty()) {
      rows.orderBy(finalOrder);
    }
    if (limiting != null) {
      Steps.Slice slice = new Steps.Slice(offset, limit, withTies);
      binder.applying(limiting, () -> Steps.top(rows, List.of(), rows.order(), slice));
    }
  }
}
