package io.freshet.pipeline.logs;

import java.time.Duration;
import java.time.Instant;
import java.util.Set;

/** Keeps a log from being trimmed, for a command that is reading it. It ends with the process. */
public final class Hold implements AutoCloseable {
  private final String topic;
  private final Set<Hold> holds;
  private volatile long offset;
  private volatile Instant until = Instant.MAX;

  Hold(String topic, Set<Hold> holds) {
    this.topic = topic;
    this.holds = holds;
    holds.add(this);
  }

  /** Lets go of all before an offset, and of the rest too unless it is called again in time. */
  public void renew(long from, Duration time) {
    offset = from;
    until = Instant.now().plus(time);
  }

  /** The offset from which it keeps a topic; the greatest long if it does not. */
  long offsetIn(String log) {
    return topic.equals(log) && Instant.now().isBefore(until) ? offset : Long.MAX_VALUE;
  }

  @Override
  public void close() {
    holds.remove(this);
  }
}
