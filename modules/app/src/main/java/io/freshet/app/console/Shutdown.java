package io.freshet.app.console;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Ends a long command: in good order at SIGTERM or Ctrl-C, or with the fault that stopped it. */
public final class Shutdown {
  private static final long GRACE_SECONDS = 45;

  private final CountDownLatch requested = new CountDownLatch(1);
  private final CountDownLatch finished = new CountDownLatch(1);
  private final AtomicReference<@Nullable Throwable> fault = new AtomicReference<>();
  private volatile boolean graceful;
  private volatile int status = 1;

  public static Shutdown onSignal() {
    Shutdown shutdown = new Shutdown();
    Runtime.getRuntime().addShutdownHook(new Thread(shutdown::signalled, "freshet-shutdown"));
    return shutdown;
  }

  /** From now on a signal lets the command clean up, and its exit status counts. */
  public void beGraceful() {
    graceful = true;
  }

  /** Stops the command in good order. */
  public void request() {
    requested.countDown();
  }

  /** Stops the command. The first fault is the one reported. */
  public void fail(Throwable cause) {
    if (requested.getCount() > 0) {
      fault.compareAndSet(null, cause);
      requested.countDown();
    }
  }

  /** Waits, and returns whether it is time to stop. Throws the fault, if that is why. */
  public boolean await(Duration time) throws InterruptedException {
    boolean stop = requested.await(time.toMillis(), TimeUnit.MILLISECONDS);
    Throwable cause = fault.get();
    if (cause != null) {
      throw cause instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(cause);
    }
    return stop;
  }

  public void exit(int exitStatus) {
    status = exitStatus;
    finished.countDown();
    System.exit(exitStatus);
  }

  private void signalled() {
    if (!graceful || finished.getCount() == 0) {
      return;
    }
    requested.countDown();
    try {
      boolean unused = finished.await(GRACE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    // Java would exit with the signal's status, though the command has ended well.
    Runtime.getRuntime().halt(status);
  }
}
