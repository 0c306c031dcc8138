package io.freshet.pipeline.stage;

import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs attempts one after another on a thread of its own. An attempt starts from what is stored, so
 * after a fault that may pass, a new one is all the recovery there is.
 */
public final class Stage implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Stage.class);
  private static final long FIRST_PAUSE_MILLIS = 250;
  private static final long LONGEST_PAUSE_MILLIS = 5_000;
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);

  /** Works until it fails, is told to stop, or wants to start afresh. */
  public interface Attempt {
    void run() throws InterruptedException;
  }

  private final String name;
  private final BooleanSupplier mayWork;
  private final boolean retriesAll;
  private final CountDownLatch stop = new CountDownLatch(1);
  private volatile @Nullable Thread thread;
  private volatile @Nullable String trouble;
  private volatile long troubledNanos;
  private volatile long pauseMillis = FIRST_PAUSE_MILLIS;

  public Stage(String name) {
    this(name, () -> true, false);
  }

  /**
   * One with more rules.
   *
   * @param mayWork no attempt begins while this is false
   * @param retriesAll whether even a fault that needs a user's hand is retried, because others
   *     depend on the process
   */
  public Stage(String name, BooleanSupplier mayWork, boolean retriesAll) {
    this.name = name;
    this.mayWork = mayWork;
    this.retriesAll = retriesAll;
  }

  /** One that retries every fault, even one that needs a user's hand. */
  public static Stage retryingAll(String name) {
    return new Stage(name, () -> true, true);
  }

  /** Starts the thread. A fault that will not pass ends it, and goes to {@code onFailure}. */
  public void start(Attempt attempt, Consumer<Throwable> onFailure) {
    Thread started = new Thread(() -> repeat(attempt, onFailure), "freshet-" + name);
    started.setDaemon(true);
    thread = started;
    started.start();
  }

  public boolean isStopping() {
    return stop.getCount() == 0;
  }

  /** Waits, and returns false if told to stop meanwhile. */
  public boolean pause(Duration time) throws InterruptedException {
    return !stop.await(time.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Says that the current attempt has got something done. */
  public void succeeded() {
    if (trouble != null) {
      LOG.info("The {} works again.", name);
      trouble = null;
      pauseMillis = FIRST_PAUSE_MILLIS;
    }
  }

  /** The fault that is being retried, if any. */
  public Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  /** Whether all attempts have failed for so long. */
  public boolean hasFailedFor(Duration time) {
    return trouble != null && System.nanoTime() - troubledNanos > time.toNanos();
  }

  /** Tells the attempt to stop, and does not wait for it. */
  public void stop() {
    stop.countDown();
  }

  /** Waits a moment for a stopped attempt, and returns whether it has ended. */
  public boolean join(Duration time) throws InterruptedException {
    Thread running = thread;
    if (running != null) {
      running.join(time.toMillis());
    }
    return running == null || !running.isAlive();
  }

  /**
   * Waits a while for the attempt to end. What it has not committed is done again at next start.
   */
  @Override
  public void close() {
    stop();
    try {
      join(STOP_PATIENCE);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void repeat(Attempt attempt, Consumer<Throwable> onFailure) {
    try {
      while (!isStopping()) {
        try {
          if (mayWork.getAsBoolean()) {
            attempt.run();
          } else {
            pause(Duration.ofMillis(FIRST_PAUSE_MILLIS));
          }
        } catch (FreshetException fault) {
          if (!retriesAll && !(fault instanceof RetriableException)) {
            throw fault;
          }
          pauseAfter(fault);
        }
      }
    } catch (InterruptedException | RuntimeException | Error fault) {
      if (!isStopping()) {
        onFailure.accept(fault);
      }
    }
  }

  /** Shows a fault as the one that is being retried, for an attempt that goes on in spite of it. */
  public void report(FreshetException fault) {
    String text =
        fault instanceof RetriableException
            ? fault.getMessage()
            : fault.getMessage() + ". " + fault.fix();
    if (!isStopping() && !text.equals(trouble)) {
      LOG.warn("The {} will try again: {}", name, text, fault);
    }
    troubledNanos = trouble == null ? System.nanoTime() : troubledNanos;
    trouble = text;
  }

  private void pauseAfter(FreshetException fault) throws InterruptedException {
    report(fault);
    long pause = pauseMillis;
    if (pause(Duration.ofMillis(pause))) {
      pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, pause * 2);
    }
  }
}
