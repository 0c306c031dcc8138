package io.freshet.pipeline.capture;

import io.freshet.core.catalog.TableName;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes cuts that the stream has not yet passed. It holds the stream back while a cut is made, but
 * only briefly, since the source waits for its open transactions, which may run for hours. If the
 * stream has overtaken the cut by then, it tries again with a longer hold.
 */
final class Gate implements ChangeListener {
  private static final Duration FIRST_HOLD = Duration.ofMillis(500);

  private final ChangeListener next;
  private final ReentrantLock aligning = new ReentrantLock();
  private long heldUntil = System.nanoTime();
  private @Nullable Long lastTransaction;

  Gate(ChangeListener next) {
    this.next = next;
  }

  /**
   * Returns a cut that shows every transaction that the listener has heard of.
   *
   * @param aligned hears of the cut before the listener hears of another transaction
   */
  Cut align(Supplier<Cut> cuts, Consumer<Cut> aligned) throws InterruptedException {
    aligning.lockInterruptibly();
    try {
      for (Duration hold = FIRST_HOLD; ; hold = hold.multipliedBy(2)) {
        holdFor(hold);
        Cut cut = cuts.get();
        if (accept(cut, aligned)) {
          return cut;
        }
        cut.close();
      }
    } finally {
      holdFor(Duration.ZERO);
      aligning.unlock();
    }
  }

  @Override
  public synchronized void begin(long transaction) {
    try {
      while (heldUntil - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, heldUntil - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    lastTransaction = transaction;
    next.begin(transaction);
  }

  @Override
  public void change(TableName table, Change change) {
    next.change(table, change);
  }

  @Override
  public void commit(Position position, Instant time) {
    next.commit(position, time);
  }

  @Override
  public void misfit(TableName table) {
    next.misfit(table);
  }

  @Override
  public void failed(RuntimeException fault) {
    next.failed(fault);
  }

  private synchronized void holdFor(Duration time) {
    heldUntil = System.nanoTime() + time.toNanos();
    notifyAll();
  }

  /** A cut that shows the last transaction shows all before it. */
  private synchronized boolean accept(Cut cut, Consumer<Cut> aligned) {
    if (lastTransaction != null && !cut.includes(lastTransaction)) {
      return false;
    }
    aligned.accept(cut);
    return true;
  }
}
