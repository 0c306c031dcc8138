package io.freshet.topology.streams;

import java.time.Duration;

/**
 * The records that a task works on between two saves. The longer that is, the more of their writes
 * and deltas cancel. The first spans are short, so that a cold start soon has something to show.
 */
final class Span {
  /** Of frames. They take about ten times as much heap, if all must wait. */
  private static final long FIRST_BYTES = 16 << 10;

  private static final long MOST_BYTES = 4 << 20;

  /** Smaller frames wait for those behind them, to be worked on together. */
  private static final long STEP_BYTES = 256 << 10;

  /** So much tells of a backlog, of which more is likely to come in a moment. */
  private static final long BACKLOG_BYTES = 128 << 10;

  private static final Duration ENOUGH = Duration.ofSeconds(2);
  private static final Duration LONGEST = Duration.ofMillis(2_500);

  private long allowance = FIRST_BYTES;
  private boolean open;
  private long began;
  private long bytes;
  private long stepped;

  /** Notes a record, which opens a span if none is open. */
  void add(long recordBytes) {
    if (!open) {
      open = true;
      began = System.nanoTime();
    }
    bytes += recordBytes;
  }

  boolean isOpen() {
    return open;
  }

  /** Whether enough has come for some work. It is then taken as done. */
  boolean takeStep() {
    boolean due = bytes - stepped >= STEP_BYTES;
    stepped = due ? bytes : stepped;
    return due;
  }

  boolean expectsMore() {
    return bytes >= BACKLOG_BYTES;
  }

  /** Whether it should take no further record. */
  boolean isFull() {
    return bytes >= allowance || hasLasted(ENOUGH);
  }

  /** Whether the work in hand should be broken off. */
  boolean isOverdue() {
    return hasLasted(LONGEST);
  }

  void close() {
    allowance = Math.min(MOST_BYTES, allowance + Math.min(allowance, bytes));
    open = false;
    bytes = 0;
    stepped = 0;
  }

  private boolean hasLasted(Duration time) {
    return open && System.nanoTime() - began > time.toNanos();
  }
}
