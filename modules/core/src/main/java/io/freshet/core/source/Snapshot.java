package io.freshet.core.source;

import io.freshet.core.catalog.Column;
import io.freshet.core.row.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** The source at one moment, for running queries. One thread reads it at a time. */
public interface Snapshot extends AutoCloseable {
  /**
   * Whether it shows a transaction, given the id from {@link ChangeListener#begin}. Any thread may
   * ask, also after {@link #close}.
   */
  boolean includes(long transaction);

  /** What {@code now()} is in its queries. No transaction that it shows committed later. */
  Instant time();

  /**
   * Streams a query's result in bounded memory, as a session of the user's would compute it: in the
   * database's own time zone and search path. It may not write. A consumer that throws closes the
   * snapshot.
   *
   * @param columns those that the catalog described for the query
   * @throws QueryRejectedException if the query fails, takes longer than the timeout, or has other
   *     columns now; the snapshot is still good for other queries
   * @throws io.freshet.core.error.RetriableException if the connection is lost, or a table was
   *     truncated or replaced after the snapshot began; the rows that were given are void
   */
  void query(String sql, List<Column> columns, Duration timeout, Consumer<Row> rows);

  /** Lets it go. From another thread, it ends a read in progress, on the server too. */
  @Override
  void close();
}
