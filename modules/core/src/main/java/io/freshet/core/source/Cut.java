package io.freshet.core.source;

import io.freshet.core.catalog.Table;
import io.freshet.core.row.Row;
import java.util.function.Consumer;

/** A snapshot of the source that matches a place in its log. */
public interface Cut extends AutoCloseable {
  Position position();

  /**
   * Whether the snapshot shows a transaction, given the id from {@link ChangeListener#begin}. Any
   * thread may ask, also after {@link #close}.
   */
  boolean includes(long transaction);

  /** A guess at a table's number of rows, for showing progress. */
  long estimateRows(Table table);

  /** Streams a table's rows, with just the values that the log would give for them. */
  void read(Table table, Consumer<Row> rows);

  /** Lets the snapshot go. From another thread, it makes a {@link #read} in progress fail. */
  @Override
  void close();
}
