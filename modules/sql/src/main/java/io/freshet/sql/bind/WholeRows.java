package io.freshet.sql.bind;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.parse.Form;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** A whole row as an argument. Plans have no row values, but can write a row as JSON. */
final class WholeRows {
  /** The functions that turn their arguments into JSON, and whether they make jsonb. */
  private static final Map<String, Boolean> WRITERS =
      Map.of(
          "to_json", false,
          "row_to_json", false,
          "json_build_object", false,
          "json_build_array", false,
          "json_object_agg", false,
          "to_jsonb", true,
          "jsonb_build_object", true,
          "jsonb_build_array", true,
          "jsonb_agg", true,
          "jsonb_object_agg", true);

  /** The types whose values are not equal just when their JSON is. */
  private static final Set<Type.Kind> UNLIKE_IN_JSON =
      Set.of(Type.Kind.CHAR, Type.Kind.INTERVAL, Type.Kind.JSONB, Type.Kind.ARRAY);

  private final ExpressionBinder expressions;
  private final Operations operations;

  WholeRows(ExpressionBinder expressions) {
    this.expressions = expressions;
    this.operations = expressions.binder.operations;
  }

  /** Binds a call's arguments; a row becomes what the function would make of it. */
  List<Expression> arguments(FunctionCall call) {
    Boolean binary = WRITERS.get(call.name());
    return expressions.binder.refusals.each(
        call.arguments(),
        node -> {
          if (Form.ROW.matches(node) && call.name().equals("count") && call.has(Form.DISTINCT)) {
            return expressions.binder.at(node, () -> identity(expressions.fields(node)));
          }
          Namespace.Range row = row(node);
          if (row != null && call.name().equals("count") && !call.has(Form.DISTINCT)) {
            return row.present();
          } else if (row == null || binary == null) {
            return expressions.bind(node);
          }
          return expressions.binder.at(node, () -> binary ? jsonb(row) : json(row));
        });
  }

  /** A value that is never NULL, and equal for two rows just if they are not distinct. */
  private Expression identity(List<Expression> fields) {
    for (Expression field : fields) {
      if (UNLIKE_IN_JSON.contains(field.type().kind())) {
        throw new Obstacle(
            "a row with a field of type " + field.type().name() + " is counted",
            "count the rows of a SELECT DISTINCT");
      }
      operations.resolver.requireEquality(field.type());
    }
    return operations.call("jsonb_build_array", fields);
  }

  /** The row that a node names, if it names one. */
  Namespace.@Nullable Range row(SqlNode node) {
    return node instanceof SqlIdentifier
        ? expressions.scope.wholeRow(ParsedQuery.names(node))
        : null;
  }

  private Expression jsonb(Namespace.Range row) {
    List<Expression> pairs = new ArrayList<>();
    for (Namespace.Binding column : row.columns()) {
      pairs.add(text(column.name()));
      pairs.add(column.require());
    }
    return ifPresent(row, operations.call("jsonb_build_object", pairs));
  }

  private Expression json(Namespace.Range row) {
    return operations.cast(jsonText(row), Type.JSON);
  }

  /** A row has no blanks in JSON, so {@code json_build_object} would not give the same text. */
  Expression jsonText(Namespace.Range row) {
    List<Expression> parts = new ArrayList<>(List.of(text("{")));
    for (Namespace.Binding column : row.columns()) {
      parts.add(text(parts.size() == 1 ? "" : ","));
      parts.add(asJson(text(column.name())));
      parts.add(text(":"));
      parts.add(operations.call(Call.COALESCE, List.of(asJson(column.require()), text("null"))));
    }
    parts.add(text("}"));
    return ifPresent(row, operations.call("concat", parts));
  }

  private Expression asJson(Expression value) {
    return operations.cast(operations.call("to_json", List.of(value)), Type.TEXT);
  }

  private Expression ifPresent(Namespace.Range row, Expression value) {
    return operations.call(Call.CASE, List.of(row.present(), value));
  }

  Expression text(String text) {
    return operations.typed(new Literal(text, Type.UNKNOWN));
  }
}
