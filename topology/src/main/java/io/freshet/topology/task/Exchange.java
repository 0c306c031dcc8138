package io.freshet.topology.task;

import io.freshet.log.frame.Message;

/** Carries messages to the workers. Those to one partition arrive in the order of sending. */
@FunctionalInterface
public interface Exchange {
  void send(int partition, Message message);
}
