package io.freshet.jdbc.engine;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets any thread break off what one target is doing. */
public final class Cancellation {
  private static final Logger LOG = LoggerFactory.getLogger(Cancellation.class);

  private volatile boolean cancelled;
  private volatile @Nullable Statement running;

  public void cancel() {
    cancelled = true;
    Statement statement = running;
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLException e) {
      LOG.debug("A statement could not be cancelled", e);
    }
  }

  /** A cancel that came while nothing was being done is void. */
  public void reset() {
    cancelled = false;
  }

  public void check() {
    if (cancelled || Thread.currentThread().isInterrupted()) {
      throw new RetriableException(
          ErrorCode.TARGET_FAILED, "a write to the target was cancelled", "Try again.", null);
    }
  }

  /** Sleeps for a short while, unless it is cancelled. */
  public void pause(long nanos) {
    check();
    LockSupport.parkNanos(nanos);
    check();
  }

  void watch(@Nullable Statement statement) {
    running = statement;
  }
}
