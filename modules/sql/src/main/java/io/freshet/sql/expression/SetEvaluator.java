package io.freshet.sql.expression;

import io.freshet.core.row.Row;
import java.util.Iterator;

/** A compiled call of a set-returning function. One thread uses it at a time. */
@FunctionalInterface
public interface SetEvaluator {
  /**
   * The function's rows for an input, without the first {@code skip} of them. They are made as they
   * are asked for.
   *
   * @throws EvaluationException here or from the iterator, where the source would raise an error
   */
  Iterator<Row> rows(Row input, long skip);
}
