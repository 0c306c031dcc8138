package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Query;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Steps;
import io.freshet.sql.algebra.Subqueries;
import io.freshet.sql.bind.Operations.Handover;
import io.freshet.sql.parse.Form;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;

/** Binds a subquery that is part of an expression. */
final class SubqueryBinder {
  private final ExpressionBinder expressions;
  private final Comparer comparer;
  private final QueryBinder binder;
  private final Subqueries subqueries;

  SubqueryBinder(ExpressionBinder expressions, Comparer comparer) {
    this.expressions = expressions;
    this.comparer = comparer;
    this.binder = expressions.binder;
    this.subqueries = binder.workspace.subqueries();
  }

  Expression bind(SqlNode node) {
    List<SqlNode> operands = Form.operands(node);
    expressions.scope.providers().forEach(binder.workspace::offer);
    SqlNode inner = operands.get(operands.size() - 1);
    Handover where =
        Form.SCALAR_QUERY.matches(node) && !(inner instanceof SqlOrderBy)
            ? Handover.SUBQUERY
            : Handover.PERHAPS_STORED;
    Query query =
        binder
            .query(inner, expressions.scope)
            .map(value -> binder.operations.handOver(value, where))
            .query();
    return switch (requireNonNull(Form.of(node))) {
      case EXISTS -> subqueries.exists(query.rows());
      case SCALAR_QUERY -> subqueries.scalar(query);
      case ARRAY_QUERY -> array(query);
      case ANY -> any(Form.label(node), operands.get(0), query, false);
      default -> Call.not(any(Form.label(node), operands.get(0), query, true));
    };
  }

  /** ALL is true where the opposite is true for none. */
  private Expression any(String symbol, SqlNode left, Query query, boolean opposite) {
    List<Expression> columns =
        List.copyOf(query.values().stream().map(query.rows()::compute).toList());
    Map<Field, Expression> operands = new LinkedHashMap<>();
    List<Expression> sides = new ArrayList<>();
    for (Expression operand : expressions.fields(left)) {
      Field standIn = binder.workspace.column(binder.operations.typed(operand).type());
      operands.put(standIn, binder.operations.typed(operand));
      sides.add(operand instanceof Literal ? operand : standIn);
    }
    boolean notIn = opposite && symbol.equals("<>");
    Expression comparison = comparer.compare(notIn ? Call.EQUALS : symbol, sides, columns);
    return subqueries.any(
        new Query(query.rows(), columns),
        opposite && !notIn ? Call.not(comparison) : comparison,
        operands);
  }

  private Expression array(Query query) {
    Rows rows = query.rows();
    Type element = Operations.withoutModifiers(query.values().get(0).type());
    Type type = element.element() == null ? Type.arrayOf(element) : element;
    AggregateUse gather =
        new AggregateUse(
            AggregateCall.Kind.ARRAY_AGG,
            query.values(),
            false,
            null,
            rows.order(),
            List.of(),
            type);
    Field result = binder.workspace.column(type);
    Steps.aggregate(rows, List.of(), List.of(gather.call(rows)), List.of(result));
    Expression array = new Call(Call.COALESCE, List.of(result, new Literal("{}", type)), type);
    return subqueries.scalar(new Query(rows, List.of(array)));
  }
}
