package io.freshet.pipeline.refresh;

/** One way of refreshing a deferred group. Its calls return early if the group's stage stops. */
interface Refresh {
  /**
   * Finds out how the group stands, at its start and after a fault.
   *
   * @return whether a refresh was cut short
   */
  boolean recover() throws InterruptedException;

  void run(String reason, boolean truncate) throws InterruptedException;

  /** Brings the tables in line with what the log has, if it can without the source. */
  default boolean replay(String reason) throws InterruptedException {
    return false;
  }

  /** The offset from which it would like the log kept, though the target has that already. */
  default long keepFrom() {
    return Long.MAX_VALUE;
  }

  /** Breaks off what it is waiting for, from another thread. */
  default void cancel() {}
}
