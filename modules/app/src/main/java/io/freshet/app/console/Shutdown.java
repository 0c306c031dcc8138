package io.freshet.app.console;

import io.freshet.pipeline.stage.Outcomes;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends a long command: in good order at SIGTERM or Ctrl-C, or with the fault that stopped it. */
public final class Shutdown {
  private static final Logger LOG = LoggerFactory.getLogger(Shutdown.class);
  private static final long GRACE_SECONDS = 45;

  /** A shell's status for a process that a signal ended is this, plus the signal's number. */
  private static final int SIGNALLED = 128;

  private static final Map<String, Integer> SIGNALS = Map.of("HUP", 1, "INT", 2, "TERM", 15);

  /** Completes when it is time to stop: with the fault, if that is why. */
  private final CompletableFuture<Optional<Throwable>> stop = new CompletableFuture<>();

  private final AtomicInteger interrupts = new AtomicInteger();
  private volatile boolean graceful;

  /** The body of a command that has something to clean up. */
  public interface Work {
    void run() throws InterruptedException;
  }

  /** The one that the process's signals reach. */
  public static Shutdown onSignal() {
    Shutdown shutdown = new Shutdown();
    SIGNALS.forEach((name, number) -> handle(name, () -> shutdown.signalled(name, number)));
    return shutdown;
  }

  /** Runs work that a signal asks to stop. What it throws on being cut short is no error. */
  public void gracefully(Work work) throws InterruptedException {
    graceful = true;
    try {
      work.run();
    } catch (RuntimeException fault) {
      if (!stop.isDone()) {
        throw fault;
      }
      stop.join().ifPresent(Shutdown::rethrow);
      LOG.info("Stopped.", fault);
    }
  }

  /** Stops the command in good order. */
  public void request() {
    stop.complete(Optional.empty());
  }

  /** Stops the command. The first fault is the one reported. */
  public void fail(Throwable cause) {
    stop.complete(Optional.of(cause));
  }

  /** Runs an action once it is time to stop, which may be now. */
  public void onRequest(Runnable action) {
    CompletableFuture<Void> unused = stop.thenRun(action);
  }

  /** Waits, and returns whether it is time to stop. Throws the fault, if that is why. */
  public boolean await(Duration time) throws InterruptedException {
    try {
      stop.get(time.toMillis(), TimeUnit.MILLISECONDS).ifPresent(Shutdown::rethrow);
      return true;
    } catch (TimeoutException notYet) {
      return false;
    } catch (ExecutionException impossible) {
      throw new AssertionError(impossible);
    }
  }

  private static void rethrow(Throwable cause) {
    throw Outcomes.unchecked(cause);
  }

  /** Each signal has a daemon thread of its own. Only Ctrl-C, pressed again, means impatience. */
  private void signalled(String name, int number) {
    if (graceful && !(name.equals("INT") && interrupts.incrementAndGet() > 1)) {
      request();
      try {
        TimeUnit.SECONDS.sleep(GRACE_SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      LOG.warn("Not stopped after {} s, so exiting as things are.", GRACE_SECONDS);
    }
    System.exit(SIGNALLED + number);
  }

  /**
   * A shutdown hook could set the exit status only by halting, which leaves the native libraries
   * that were unpacked in the temp folder. The compiler warns at any mention of these two classes,
   * though Java exports them for just this use.
   */
  private static void handle(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      Object proxy =
          MethodHandleProxies.asInterfaceInstance(
              handler,
              MethodHandles.dropArguments(
                  MethodHandles.publicLookup()
                      .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                      .bindTo(action),
                  0,
                  signal));
      signal
          .getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
    } catch (ReflectiveOperationException e) {
      LOG.debug("SIG{} keeps its usual meaning", name, e);
    }
  }
}
