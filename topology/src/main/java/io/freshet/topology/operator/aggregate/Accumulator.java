package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.Row;
import io.freshet.core.store.Store;
import io.freshet.topology.operator.OperatorContext;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate's state in one group. It depends only on the rows that are in the group now, not on
 * those that have been.
 */
interface Accumulator {
  /** Takes in a row that counts for this aggregate, or takes it out if the weight is negative. */
  void add(Row row, long weight);

  /** Brings the store up to date with the rows added, whose net weights are valid by now. */
  default void flush() {}

  /** Does the work of no fixed size that the result needs; false if the fuel ran out first. */
  default boolean settle(OperatorContext context) {
    return true;
  }

  /**
   * The aggregate's value, once flushed and settled.
   *
   * @throws EvaluationException where the source would raise an error
   */
  @Nullable Object result();

  /** Writes the part of the state that is kept in the group's own value. */
  void write(StateWriter out);

  /** An aggregate, compiled. */
  @FunctionalInterface
  interface Factory {
    /**
     * Reads one group's state.
     *
     * @param in what {@link #write} wrote
     * @param store the group's part of the store
     */
    Accumulator open(StateReader in, Store store);
  }
}
