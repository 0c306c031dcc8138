package io.freshet.chaos;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Commits the transfers in their order. Now and then it first does a wrong one, and rolls that
 * back.
 */
final class Teller implements Client.Step {
  private static final int ROLLBACK_EVERY = 10;

  private final long seed;
  private long steps;
  private boolean paused;
  private volatile long committed;
  private volatile long begun;

  Teller(long seed) {
    this.seed = seed;
  }

  /** The source has at least so many. */
  long committed() {
    return committed;
  }

  /** The source has at most so many. */
  long begun() {
    return begun;
  }

  /** Returns once no transfer is under way. */
  synchronized void setPaused(boolean paused) {
    this.paused = paused;
  }

  @Override
  public synchronized void take(Statement statement) throws SQLException {
    if (paused) {
      return;
    }
    statement.execute("BEGIN");
    long number;
    try (ResultSet clock = statement.executeQuery("UPDATE clock SET n = n + 1 RETURNING n")) {
      clock.next();
      number = clock.getLong(1);
    }
    if (++steps % ROLLBACK_EVERY == 0) {
      statement.execute(Transfer.of(~seed, number).sql() + "ROLLBACK");
    } else {
      begun = number;
      statement.execute(Transfer.of(seed, number).sql() + "COMMIT");
      committed = number;
    }
  }
}
