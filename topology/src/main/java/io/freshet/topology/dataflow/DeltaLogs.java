package io.freshet.topology.dataflow;

import io.freshet.log.frame.Message;

/** The refresh groups' logs. */
public interface DeltaLogs {
  void append(long group, Message message);
}
