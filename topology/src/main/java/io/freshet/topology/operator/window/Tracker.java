package io.freshet.topology.operator.window;

import io.freshet.topology.operator.state.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * One window function on its way through a partition, row by row. Its state is small, and holds a
 * position only if the function depends on it: so two sweeps that started from different rows come
 * to equal states once the difference is out of sight.
 */
interface Tracker {
  /** Turns to the next row. */
  void arrive(SortedRows.Entry current);

  /** Takes one small step toward the value for the row; false if none is left to take. */
  default boolean step(SortedRows.Entry current) {
    return false;
  }

  /**
   * The function's value for the row.
   *
   * @throws EvaluationException where the source would raise an error
   */
  @Nullable Object value(SortedRows.Entry current);

  /** A key below which later rows' values depend on the partition only through this state. */
  default byte[] floor() {
    return SortedRows.END;
  }

  void write(Checkpoint.Writer state);

  /** A window function, compiled. */
  @FunctionalInterface
  interface Factory {
    /**
     * Reads the function's state.
     *
     * @param totals what is known of the whole partition
     */
    Tracker open(Checkpoint.Reader state, SortedRows rows, Outcome totals);
  }
}
