package io.freshet.sql.bind;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Ordering;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.parse.Form;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.parse.Refusal;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * Binds the expressions of one clause. It adds no step: see {@link LaterSteps} and {@link Terms}.
 */
final class ExpressionBinder {
  final QueryBinder binder;
  final Scope scope;
  private final Operations operations;
  private final @Nullable LaterSteps laterSteps;
  private final Comparer comparer;

  /** Without {@code laterSteps}, aggregates and the like have no place in the clause. */
  ExpressionBinder(QueryBinder binder, Scope scope, @Nullable LaterSteps laterSteps) {
    this.binder = binder;
    this.scope = scope;
    this.operations = binder.operations;
    this.laterSteps = laterSteps;
    this.comparer = new Comparer(operations);
  }

  Expression bind(SqlNode node) {
    Expression bound = binder.at(node, () -> dispatch(node));
    // BETWEEN, NULLIF and a column of a subquery repeat an operand, which nesting multiplies.
    PlanSize.check(bound, binder.place(node));
    return bound;
  }

  /** A list that the caller may change. */
  List<Expression> all(List<SqlNode> nodes) {
    return binder.refusals.each(nodes, this::bind);
  }

  Expression condition(SqlNode node) {
    return binder.at(node, () -> operations.cast(bind(node), Type.BOOLEAN));
  }

  /** The fields of a row, or the one value of anything else. */
  List<Expression> fields(SqlNode node) {
    return all(Form.ROW.matches(node) ? Form.operands(node) : List.of(node));
  }

  List<Ordering> orderings(List<SqlNode> items) {
    return binder.refusals.each(
        items, item -> Tail.ordering(item, node -> operations.typed(bind(node))));
  }

  /** Binds an item of ORDER BY or DISTINCT ON, which can name or number a column of the result. */
  Function<SqlNode, Expression> outputOrValue(List<String> names, List<Expression> values) {
    return node -> {
      String name = Nodes.simpleName(node);
      int index = name == null ? Nodes.ordinal(node) : names.indexOf(name);
      return operations.typed(index >= 0 ? values.get(index) : bind(node));
    };
  }

  /** A constant number of rows, or null for NULL. */
  @Nullable Long count(SqlNode node, String what) {
    String text =
        binder
            .at(node, () -> operations.constant(operations.cast(bind(node), Type.BIGINT), what))
            .text();
    if (text != null && text.startsWith("-")) {
      throw new Refusal(binder.place(node), what + " is negative", null);
    }
    return text == null ? null : Long.valueOf(text);
  }

  private Expression dispatch(SqlNode node) {
    if (node instanceof SqlIdentifier) {
      return scope.column(ParsedQuery.names(node));
    }
    Form form = Form.of(node);
    if (form == null || form == Form.FUNCTION) {
      return operations.function(this, laterSteps, node);
    }
    String label = Form.label(node);
    List<SqlNode> operands = Form.operands(node);
    return switch (form) {
      case NUMBER -> operations.number(label);
      case STRING -> operations.string(label);
      case BOOLEAN -> Literal.of(label.equals("true"));
      case NULL -> Terms.nothing(Type.UNKNOWN);
      case OPERATOR -> operator(label, operands);
      case AND -> operations.call(Call.AND, all(operands));
      case OR -> operations.call(Call.OR, all(operands));
      case NOT -> operations.call(Call.NOT, all(operands));
      case IS -> comparer.eachIs(label, fields(operands.get(0)));
      case IS_DISTINCT -> comparer.distinct(fields(operands.get(0)), fields(operands.get(1)));
      case BETWEEN -> comparer.between(label, all(operands));
      case IN -> comparer.in(binder.refusals.each(operands, this::fields));
      case ANY, ALL ->
          Nodes.isQuery(operands.get(1))
              ? subquery(node)
              : comparer.quantified(label, form == Form.ANY, all(operands));
      case CAST -> cast(operands.get(0), operations.postgres().type(label));
      case COLLATE -> operations.collate(bind(operands.get(0)), ParsedQuery.names(operands.get(1)));
      case CASE -> operations.call(Call.CASE, all(operands));
      case SIMPLE_CASE -> simpleCase(all(operands));
      case SUBSCRIPT -> operations.call("subscript", all(operands));
      case SLICE -> slice(operands);
      case ARRAY -> operations.call("array", all(operands));
      case EXISTS, SCALAR_QUERY, ARRAY_QUERY -> subquery(node);
      default -> throw new Obstacle("a row is used as one value", "use its fields apart");
    };
  }

  private Expression operator(String symbol, List<SqlNode> operands) {
    SqlNode first = operands.get(0);
    if (operands.size() == 1 && symbol.equals("-") && Form.NUMBER.matches(first)) {
      // The sign belongs to the number, so -2147483648 is an integer.
      return operations.number("-" + Form.label(first));
    } else if (operands.size() == 2 && Form.ROW.matches(first)) {
      return comparer.compare(symbol, fields(first), fields(operands.get(1)));
    }
    return operations.operator(symbol, all(operands));
  }

  private Expression cast(SqlNode value, Type type) {
    if (!Form.ARRAY.matches(value) || type.element() == null) {
      return operations.cast(bind(value), type);
    }
    return operations
        .postgres()
        .postgres
        .array(
            binder.refusals.each(
                Form.operands(value),
                item -> Form.ARRAY.matches(item) ? cast(item, type) : bind(item)),
            type);
  }

  private Expression simpleCase(List<Expression> parts) {
    Expression value = operations.typed(parts.remove(0));
    for (int i = 0; i < parts.size() - 1; i += 2) {
      parts.set(i, operations.operator(Call.EQUALS, List.of(value, parts.get(i))));
    }
    return operations.call(Call.CASE, parts);
  }

  private Expression slice(List<SqlNode> operands) {
    List<Expression> arguments = new ArrayList<>();
    for (SqlNode operand : operands) {
      long open = arguments.size() % 2 == 1 ? Integer.MIN_VALUE : Integer.MAX_VALUE;
      arguments.add(
          Form.OMITTED.matches(operand) ? Terms.integer(open, Type.INTEGER) : bind(operand));
    }
    return operations.call("slice", arguments);
  }

  private Expression subquery(SqlNode node) {
    List<Map.Entry<SqlNode, Expression>> seen =
        laterSteps == null ? new ArrayList<>() : laterSteps.subqueries;
    for (Map.Entry<SqlNode, Expression> earlier : seen) {
      if (Nodes.same(earlier.getKey(), node)) {
        return earlier.getValue();
      }
    }
    Expression bound = new SubqueryBinder(this, comparer).bind(node);
    seen.add(Map.entry(node, bound));
    return bound;
  }
}
