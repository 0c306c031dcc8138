package io.freshet.pipeline.capture;

import java.util.concurrent.TimeUnit;

/** Keeps a load under a number of rows a second, for the source's sake. */
final class Ration {
  private static final int BATCHES_A_SECOND = 5;

  private final long rowsASecond;
  private long nextNanos = System.nanoTime();

  /** With 0, it holds nothing back. */
  Ration(long rowsASecond) {
    this.rowsASecond = rowsASecond;
  }

  boolean isFull(int rows) {
    return rowsASecond > 0 && rows >= Math.max(1, rowsASecond / BATCHES_A_SECOND);
  }

  /** Waits until so many rows are paid for. A pause earns no burst afterwards. */
  void spend(int rows) throws InterruptedException {
    if (rowsASecond > 0) {
      long now = System.nanoTime();
      nextNanos = Math.max(now, nextNanos + TimeUnit.SECONDS.toNanos(rows) / rowsASecond);
      TimeUnit.NANOSECONDS.sleep(nextNanos - now);
    }
  }
}
