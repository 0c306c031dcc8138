package io.freshet.topology.task;

import io.freshet.log.frame.Message;

/**
 * Carries messages to the workers, and receipts to the mirror. Those to one partition arrive in the
 * order of sending.
 */
@FunctionalInterface
public interface Exchange {
  void send(int partition, Message message);

  /** Lets a receiver in the sender's own task work off what it has got, before more is made. */
  default void giveWay(Fuel fuel) {}
}
