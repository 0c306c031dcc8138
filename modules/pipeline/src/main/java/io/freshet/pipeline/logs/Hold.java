package io.freshet.pipeline.logs;

import java.util.Set;

/** Keeps a log from being trimmed, for a command that is reading it. It ends with the process. */
public final class Hold implements AutoCloseable {
  private final String topic;
  private final Set<Hold> holds;
  private volatile long offset;

  Hold(String topic, Set<Hold> holds) {
    this.topic = topic;
    this.holds = holds;
    holds.add(this);
  }

  /** Lets go of all before an offset. */
  public void moveTo(long next) {
    offset = next;
  }

  String topic() {
    return topic;
  }

  long offset() {
    return offset;
  }

  @Override
  public void close() {
    holds.remove(this);
  }
}
