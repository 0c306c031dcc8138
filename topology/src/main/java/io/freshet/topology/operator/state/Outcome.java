package io.freshet.topology.operator.state;

import io.freshet.core.row.Row;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.topology.operator.OperatorContext;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What an operator computed for a group or a row: the values that follow it in the output, or the
 * error that the source would raise.
 */
public record Outcome(Row values, @Nullable String error) {
  public static Outcome of(Supplier<Row> computation) {
    try {
      return new Outcome(computation.get(), null);
    } catch (EvaluationException e) {
      return new Outcome(Row.EMPTY, e.getMessage());
    }
  }

  public static Outcome read(StateReader in) {
    boolean failed = in.readBoolean();
    Row row = in.readRow();
    return failed ? new Outcome(Row.EMPTY, (String) row.get(0)) : new Outcome(row, null);
  }

  public void write(StateWriter out) {
    out.writeBoolean(error != null).writeRow(error == null ? values : Row.of(error));
  }

  /**
   * Adds the outcome to the output or to the view's errors.
   *
   * @param subject what it was computed for
   * @param types the subject's
   */
  public void emit(Row subject, List<Type> types, long weight, OperatorContext context) {
    if (error == null) {
      context.emit(subject.concat(values), weight);
    } else {
      context.fail(error, subject, types, weight);
    }
  }
}
