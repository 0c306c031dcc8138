package io.freshet.jdbc.engine;

import io.freshet.core.error.FreshetException;
import io.freshet.core.target.Target;
import io.freshet.jdbc.storage.Types;
import java.sql.SQLException;
import java.util.List;

/** A connection to a target, which runs one transaction at a time. */
public interface Session {
  Sql sql();

  Types types();

  Schema schema();

  Rows rows();

  /** As {@link Target#identity}. */
  String identity() throws SQLException;

  /** Why we could not write here, such as a missing privilege. It changes nothing. */
  default List<FreshetException> obstacles() throws SQLException {
    return List.of();
  }

  /** A transaction that is not for writing sees one moment, and blocks no writer. */
  void begin(boolean writing) throws SQLException;

  /**
   * Says that this transaction writes a group's tables beside the one that holds its checkpoint.
   */
  default void serves(long group) {}

  /**
   * Says that this transaction holds a group's checkpoint, so no other writes the group's tables.
   */
  default void holds(long group) throws SQLException {}

  /** Durably, and together with what {@link Schema#create} and {@link Schema#drop} have done. */
  void commit() throws SQLException;

  default void rollback() throws SQLException {
    sql().execute("ROLLBACK");
  }

  /** Rolls back what is not committed, and lets go of all that would keep others waiting. */
  void end() throws SQLException;

  /** Whether it can serve another transaction after {@link #end}. */
  boolean isReusable();

  /** As {@link Target#takeOver}. No transaction is open. */
  default void takeOver() throws SQLException {}

  void close();
}
