package io.freshet.sql.algebra;

import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Rows, and the values that a query gives for each. The values are computed as late as can be:
 * after a join, they may need no outer column, and fail for no row that the join drops.
 */
public record Query(Rows rows, List<Expression> values) {
  /** An equal query that shares no column with this one, so that the two can be joined. */
  public Query renumbered() {
    return substituting(Map.of());
  }

  /** As {@link #renumbered}, with other expressions for some outer columns. */
  Query substituting(Map<Integer, Expression> outer) {
    Map<Integer, Expression> mapping = new HashMap<>(outer);
    Rows fresh = rows.copy();
    fresh.columns = rows.columns.stream().map(c -> rows.workspace.column(c.type())).toList();
    for (int i = 0; i < fresh.columns.size(); i++) {
      mapping.put(rows.columns.get(i).index(), fresh.columns.get(i));
    }
    fresh.pending = Terms.substitute(rows.pending, mapping);
    fresh.order =
        rows.order.stream().map(o -> o.map(value -> Terms.substitute(value, mapping))).toList();
    return new Query(fresh, Terms.substitute(values, mapping));
  }

  /** The columns of enclosing queries that this one reads. */
  List<Field> outerColumns() {
    Map<Integer, Field> outer = new TreeMap<>();
    List<Expression> sorted = rows.order.stream().map(Ordering::value).toList();
    for (Expression expression : Terms.concat(Terms.concat(rows.pending, values), sorted)) {
      expression.forEachField(
          field -> {
            if (field.index() >= 0 && !rows.has(field.index())) {
              outer.put(field.index(), field);
            }
          });
    }
    return List.copyOf(outer.values());
  }

  /** This query with the values computed that gain nothing by waiting. */
  public Query settled() {
    return new Query(
        rows,
        values.stream()
            .map(
                value ->
                    rows.isUnit()
                            || !rows.pending.isEmpty()
                            || !rows.covers(value)
                            || (Terms.readsClock(value) && !isCalendar(value))
                        ? value
                        : rows.compute(value))
            .toList());
  }

  /** A few rows that follow the date should do so before they are joined with a table's many. */
  private boolean isCalendar(Expression value) {
    return Terms.readsColumns(value) && Clocks.isDaily(value) && !rows.readsTable();
  }

  /** The plan of a query that stands alone. */
  public Plan plan() {
    List<Field> result = values.stream().map(rows::compute).toList();
    if (!rows.pending.isEmpty()) {
      throw Workspace.unreachableColumn();
    }
    rows.keep(result);
    return rows.plan;
  }
}
