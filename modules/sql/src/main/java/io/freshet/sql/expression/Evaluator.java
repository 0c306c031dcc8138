package io.freshet.sql.expression;

import io.freshet.core.row.Row;
import org.jspecify.annotations.Nullable;

/** A compiled expression. One thread uses it at a time. */
@FunctionalInterface
public interface Evaluator {
  /**
   * The expression's value for a row.
   *
   * @throws EvaluationException where the source would raise an error
   */
  @Nullable Object evaluate(Row row);
}
