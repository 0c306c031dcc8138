package io.freshet.jdbc.engine;

import java.sql.SQLException;

/** An index could not be created. The cause says whether it or the target is at fault. */
public final class RejectedIndex extends SQLException {
  RejectedIndex(String clause, SQLException cause) {
    super(clause, cause);
  }

  /** The database's own error behind any. */
  public static SQLException unwrap(SQLException error) {
    return error instanceof RejectedIndex && error.getCause() instanceof SQLException cause
        ? cause
        : error;
  }
}
