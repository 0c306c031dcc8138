package io.freshet.jdbc.table;

import io.freshet.core.row.WeightedRow;
import java.sql.SQLException;
import java.util.List;

/** Weighted rows, each once, which can be gone through several times. */
interface Deltas {
  /** Takes some of the rows. Those that share a key come together. */
  interface Batch {
    void accept(List<WeightedRow> rows) throws SQLException;
  }

  void forEach(Batch batch) throws SQLException;

  /** False only if no weight is negative. */
  default boolean mayDelete() {
    return true;
  }

  static Deltas of(List<WeightedRow> rows) {
    return batch -> batch.accept(rows);
  }
}
