package io.freshet.pipeline;

import java.util.concurrent.CancellationException;

/** Lets another thread cut a pipeline's start short. Each step says how it may be broken off. */
public final class Cancellation {
  private Runnable breakOff = () -> {};
  private boolean cancelled;

  /** Makes the start fail soon. Once it is over, this does nothing. */
  public synchronized void cancel() {
    if (!cancelled) {
      cancelled = true;
      breakOff.run();
    }
  }

  /** Begins steps that an interrupt ends without harm. */
  void byInterrupt() {
    by(Thread.currentThread()::interrupt);
  }

  /** Begins steps that must run to their end. */
  void never() {
    by(() -> {});
  }

  /** Begins steps that an action ends, unless the start is cancelled already. */
  synchronized void by(Runnable action) {
    if (cancelled) {
      throw new CancellationException("the start was cancelled");
    }
    breakOff = action;
  }

  /** Keeps a cancellation from disturbing the cleaning up after a failed start. */
  synchronized void end() {
    breakOff = () -> {};
    if (cancelled) {
      Thread.interrupted();
    }
  }
}
