package io.freshet.jdbc.engine;

import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.Target;
import io.freshet.core.target.ViewName;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** One database, as one {@link Target} reaches it. */
public interface Database {
  /** As {@link Target#label}. */
  String label();

  /** Only a session for writing may create the database. */
  Session connect(boolean writing, Cancellation cancellation) throws SQLException;

  /** What this process's writers queue for; empty if the database takes many at once. */
  Optional<Semaphore> writersTurn();

  /** Where a view's table goes. */
  Place place(ViewName view);

  /** Where a table of Freshet's own goes. */
  default Place own(String name) {
    return new Place("", Place.RESERVED + "_" + name);
  }

  /** What is wrong with a name for a table, a column or an index, if anything: "is too long". */
  default Optional<String> objection(String name) {
    return Optional.empty();
  }

  /** The name under which SQL numbers a table's rows, if we use that where there is no key. */
  default Optional<String> rowAddress() {
    return Optional.empty();
  }

  /**
   * Whether an error of a statement on a view's table speaks of that table, and not of the target.
   */
  boolean blamesTable(SQLException error);

  /** An error for users: a {@link RetriableException} if it may pass by itself. */
  FreshetException explain(SQLException error);

  /** As {@link Target#grants}. */
  default List<String> grants() {
    return List.of();
  }
}
