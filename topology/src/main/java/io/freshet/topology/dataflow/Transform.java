package io.freshet.topology.dataflow;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a node without state does to each row. Such a node is linear: Δf(R) = f(ΔR). */
interface Transform {
  List<WeightedRow> apply(List<WeightedRow> rows, Errors errors);

  static Transform of(Plan plan, ExpressionCompiler compiler) {
    if (plan instanceof Plan.Filter filter) {
      Evaluator condition = compiler.compile(filter.condition());
      return eachRow(filter, row -> Boolean.TRUE.equals(condition.evaluate(row)) ? row : null);
    }
    if (plan instanceof Plan.Project project) {
      List<Evaluator> columns = project.expressions().stream().map(compiler::compile).toList();
      return eachRow(project, row -> evaluate(columns, row));
    }
    return (rows, errors) -> rows;
  }

  static Row evaluate(List<Evaluator> columns, Row row) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = columns.get(i).evaluate(row);
    }
    return Row.of(values);
  }

  private static Transform eachRow(Plan.Unary plan, Function<Row, @Nullable Row> function) {
    List<Type> types = plan.input().types();
    return (rows, errors) -> {
      List<WeightedRow> output = new ArrayList<>(rows.size());
      for (WeightedRow row : rows) {
        try {
          Row result = function.apply(row.row());
          if (result != null) {
            output.add(new WeightedRow(result, row.weight()));
          }
        } catch (EvaluationException e) {
          errors.add(e.getMessage(), row.row(), types, row.weight());
        }
      }
      return output;
    };
  }
}
