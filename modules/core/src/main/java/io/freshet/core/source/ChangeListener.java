package io.freshet.core.source;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.RetriableException;
import java.time.Instant;

/** Hears whole transactions in commit order. A call may block, which holds the stream back. */
public interface ChangeListener {
  /** A transaction starts. When it is sent again, it has the same id and the same changes. */
  void begin(long transaction);

  void change(TableName table, Change change);

  /** The transaction ends. A stream from this position starts with the next one. */
  void commit(Position position, Instant time);

  /**
   * In place of a change: the log's rows no longer fit the table as it was described, because a
   * column is gone or has another type, or a row is in a partition that the description lacks.
   * Columns that were added are left out, and are no misfit.
   */
  void misfit(TableName table);

  /** The stream has ended for good. A {@link RetriableException} says that a new one may work. */
  void failed(RuntimeException fault);
}
