package io.freshet.pipeline.refresh;

import io.freshet.pipeline.peers.Demand;
import org.jspecify.annotations.Nullable;

/** One way of refreshing a deferred group. Its calls return early if the group's stage stops. */
interface Refresh {
  /**
   * Finds out how the group stands, at its start and after a fault.
   *
   * @return whether a refresh was cut short
   */
  boolean recover() throws InterruptedException;

  /** Refreshes, for a user's demand or for none. */
  void run(String reason, @Nullable Demand demand) throws InterruptedException;

  /** Brings the tables in line with what the log has, if it can without the source. */
  default boolean replay(String reason) throws InterruptedException {
    return false;
  }

  /** Whether the log has a refresh that was made for another target. */
  default boolean isBehind() {
    return false;
  }
}
