package io.freshet.core.source;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.RetriableException;
import java.time.Instant;
import java.util.Set;

/** Hears whole transactions in commit order. A call may block, which holds the stream back. */
public interface ChangeListener {
  /** A transaction starts. When it is sent again, it has the same id and the same changes. */
  void begin(long transaction);

  void change(TableName table, Change change);

  /** The transaction ends. A stream from this position starts with the next one. */
  void commit(Position position, Instant time);

  /**
   * In place of a change: the log no longer tells the whole truth of the table as it was described.
   * Columns that the description lacks are left out, and nothing that happens to them is a misfit.
   *
   * @param columns those that are gone, have another type or were rewritten; empty if it is the
   *     rows themselves, as when one is in a partition that the description lacks
   */
  void misfit(TableName table, Set<String> columns);

  /** The stream has ended for good. A {@link RetriableException} says that a new one may work. */
  void failed(RuntimeException fault);
}
