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
  public void moveTo(long from) {
    offset = from;
  }

  /** The offset from which it keeps a topic; the greatest long if it does not. */
  long offsetIn(String log) {
    return topic.equals(log) ? offset : Long.MAX_VALUE;
  }

  @Override
  public void close() {
    holds.remove(this);
  }
}
