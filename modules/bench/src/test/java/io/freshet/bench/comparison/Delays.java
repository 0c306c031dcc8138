package io.freshet.bench.comparison;

import io.freshet.bench.Trickle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Commit to visible, beside steady single-row transactions. Marks are committed whether or not the
 * earlier ones have arrived, so a stall counts once for each mark that it holds up.
 */
record Delays(List<Double> millis, long transactionsPerSecond) {
  static final int PER_SECOND = 1000;

  /** Several, since each waits for its commits to be synced. */
  private static final int WRITERS = 4;

  private static final int MEAN_GAP_MILLIS = 20;

  static Delays measure(Sales sales, Source source, Watch watch, int seconds)
      throws InterruptedException, ExecutionException {
    List<Trickle> writers = new ArrayList<>();
    Queue<Long> committed = new ConcurrentLinkedQueue<>();
    int first = source.marks() + 1;
    FutureTask<Void> marker = new FutureTask<>(() -> mark(source, seconds, committed), null);
    try {
      for (int i = 0; i < WRITERS; i++) {
        writers.add(
            new Trickle(
                source.database,
                PER_SECOND / WRITERS,
                sales.update(i),
                sales.rows() / sales.stride()));
      }
      new Thread(marker).start();
      List<Double> millis = new ArrayList<>();
      while (!marker.isDone() || !committed.isEmpty()) {
        Long oldest = committed.peek();
        if (oldest != null) {
          watch.process().requireAlive();
          int shown = watch.lastMark();
          long now = System.nanoTime();
          if (now - oldest > watch.patience().toNanos()) {
            throw new IllegalStateException("Marks stopped arriving after number " + shown);
          }
          while (first + millis.size() <= shown && !committed.isEmpty()) {
            millis.add(Math.max(0, now - committed.remove()) / 1e6);
          }
        }
        Thread.sleep(2);
      }
      marker.get();
      long rate = 0;
      for (Trickle writer : writers) {
        rate += writer.stop();
      }
      return new Delays(millis, rate);
    } finally {
      writers.forEach(Trickle::close);
    }
  }

  /**
   * Commits marks alone. Each then has a batch of its own, so the code that runs once a batch is
   * compiled, as it is in a process that has run for a while.
   */
  static void warmUp(Source source, int seconds) {
    mark(source, seconds, new ArrayDeque<>());
  }

  private static void mark(Source source, int seconds, Queue<Long> committed) {
    Random gaps = new Random(1);
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    while (System.nanoTime() - end < 0) {
      LockSupport.parkNanos(gaps.nextLong(TimeUnit.MILLISECONDS.toNanos(2 * MEAN_GAP_MILLIS)));
      source.mark();
      committed.add(System.nanoTime());
    }
  }
}
