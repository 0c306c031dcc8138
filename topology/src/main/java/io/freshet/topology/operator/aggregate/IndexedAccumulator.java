package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import java.util.List;

/**
 * An aggregate that keeps some columns of its rows in the store. It sums the changes first, so that
 * an update of another column costs no access.
 */
abstract class IndexedAccumulator implements Accumulator {
  private final List<Integer> columns;
  private RowSum pending = new RowSum();

  IndexedAccumulator(List<Integer> columns) {
    this.columns = columns;
  }

  /** Stores changes, which hold just the aggregate's columns, each row once. */
  abstract void index(List<WeightedRow> changes);

  @Override
  public final void add(Row row, long weight) {
    pending.add(row.select(columns), weight);
  }

  @Override
  public final void flush() {
    if (!pending.isEmpty()) {
      index(pending.toList());
      pending = new RowSum();
    }
  }
}
