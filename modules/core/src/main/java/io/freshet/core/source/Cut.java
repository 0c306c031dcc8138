package io.freshet.core.source;

import io.freshet.core.catalog.Table;
import io.freshet.core.row.Row;
import java.util.function.Consumer;

/**
 * A snapshot that matches a place in the source's log: it shows just the transactions before that.
 */
public interface Cut extends Snapshot {
  Position position();

  /** A guess at a table's number of rows, for showing progress. */
  long estimateRows(Table table);

  /** Streams a table's rows, with just the values that the log would give for them. */
  void read(Table table, Consumer<Row> rows);
}
