package io.freshet.pipeline.capture;

import io.freshet.core.catalog.TableName;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes cuts that the stream has not yet passed. The source makes a cut only once its open
 * transactions have ended, which may take hours, so the stream is not stopped meanwhile. It runs a
 * little behind instead, which leaves time to hear of the cut. If it has overtaken the cut even so,
 * another is taken.
 */
final class Gate implements ChangeListener {
  private static final long FIRST_DELAY_MILLIS = 250;
  private static final long LONGEST_DELAY_MILLIS = 4_000;

  private final ChangeListener next;
  private final ReentrantLock aligning = new ReentrantLock();
  private @Nullable Long lastTransaction;
  private long delayMillis;

  /**
   * When the last transaction committed, or the cut was asked for if that is later, by our clock.
   */
  private long lastEventMillis = now();

  /** Our clock less the source's, as the quickest commit has shown it. */
  private long skewMillis = Long.MAX_VALUE;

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
      for (long delay = FIRST_DELAY_MILLIS; ; delay = Math.min(2 * delay, LONGEST_DELAY_MILLIS)) {
        delayBy(delay);
        Cut cut = cuts.get();
        if (accept(cut, aligned)) {
          return cut;
        }
        cut.close();
      }
    } finally {
      delayBy(0);
      aligning.unlock();
    }
  }

  @Override
  public synchronized void begin(long transaction) {
    try {
      while (delayMillis > 0 && lastEventMillis + delayMillis > now()) {
        wait(Math.max(1, lastEventMillis + delayMillis - now()));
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
    synchronized (this) {
      skewMillis = Math.min(skewMillis, now() - time.toEpochMilli());
      lastEventMillis = Math.max(lastEventMillis, time.toEpochMilli() + skewMillis);
    }
    next.commit(position, time);
  }

  @Override
  public void misfit(TableName table, Set<String> columns) {
    next.misfit(table, columns);
  }

  @Override
  public void failed(RuntimeException fault) {
    next.failed(fault);
  }

  private synchronized void delayBy(long millis) {
    delayMillis = millis;
    lastEventMillis = now();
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

  private static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }
}
