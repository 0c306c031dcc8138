package io.freshet.topology.operator;

import io.freshet.core.row.Row;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import java.util.List;

/** What an operator may do during one call. */
public interface OperatorContext {
  /** This operator's own state in this partition. Each access to it burns fuel. */
  Store store();

  /** Adds a row to the output, which burns fuel. Rows that cancel within one call go nowhere. */
  void emit(Row row, long weight);

  /**
   * Adds an error to the view, which is failed while any error has a positive weight. The opposite
   * weight with the same message and row takes it back.
   *
   * @param row the offending one, to show to the user
   * @param types the types of that row's values
   */
  void fail(String message, Row row, List<Type> types, long weight);

  /** Whether there is time for more. Work that has no bound asks before each step. */
  boolean hasFuel();

  /** Whether this is the partition to which {@link Routing.First} leads. */
  boolean isFirstPartition();
}
