package io.freshet.topology.operator;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.expression.SetEvaluator;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.operator.state.Batches;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A set-returning function. It is linear, so it keeps no state:
 *
 * <pre>
 * delta out = for each row r of delta in, with its weight: (r, f(r), number)
 * </pre>
 *
 * The cursor is the count of the rows that the first row of the remainder has given.
 */
final class ExpandOperator implements Operator {
  private final List<Type> types;
  private final SetEvaluator function;
  private final @Nullable Row padding;

  ExpandOperator(Plan.Expand node, ExpressionCompiler compiler) {
    this.types = node.input().types();
    this.function = compiler.compileSet(node.function(), node.arguments());
    this.padding = node.outer() ? Row.of(new Object[node.columns().size() + 1]) : null;
  }

  /** A row's deletion must follow its insertion, so equal rows take the same way. */
  @Override
  public Routing routing(int input) {
    return new Routing.ByKey(RowCodec::encode);
  }

  @Override
  public @Nullable Remainder apply(
      int input, List<WeightedRow> batch, byte @Nullable [] cursor, OperatorContext context) {
    List<WeightedRow> rows = cursor == null ? Batches.net(batch) : batch;
    long given = new StateReader(cursor).readLong();
    for (int i = 0; i < rows.size(); i++) {
      if (i == 0 || context.hasFuel()) {
        given = expand(rows.get(i), given, context);
        if (given == 0) {
          continue;
        }
      }
      byte[] next = new StateWriter().writeLong(given).toBytes();
      return Batches.remainder(rows.subList(i, rows.size()), List.of(), next);
    }
    return null;
  }

  /** Returns 0 if the row is done, else how many rows it has given. */
  private long expand(WeightedRow change, long skip, OperatorContext context) {
    Row row = change.row();
    long given = skip;
    try {
      for (Iterator<Row> rows = function.rows(row, skip); rows.hasNext(); ) {
        if (given > skip && !context.hasFuel()) {
          return given;
        }
        context.emit(row.concat(rows.next()).concat(Row.of(++given)), change.weight());
      }
      if (given == 0 && padding != null) {
        context.emit(row.concat(padding), change.weight());
      }
    } catch (EvaluationException e) {
      context.fail(e.getMessage(), row, types, change.weight());
    }
    return 0;
  }
}
