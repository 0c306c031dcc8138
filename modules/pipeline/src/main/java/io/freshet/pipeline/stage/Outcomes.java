package io.freshet.pipeline.stage;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Waits for work that was handed to a stage. */
public final class Outcomes {
  private Outcomes() {}

  /** The work's result, or its fault as it was thrown. */
  public static <T> T await(Future<T> work) throws InterruptedException {
    try {
      return work.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException fault ? fault : new IllegalStateException(e);
    }
  }

  /** As {@link #await}, but an interrupt is kept for afterwards. */
  public static <T> T awaitAnyway(Future<T> work) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return await(work);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Starts work on a thread of its own, which does not keep the process alive. */
  public static <T> Future<T> inBackground(String threadName, Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task, threadName);
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  /** The fault itself if it is unchecked, and else one that wraps it. */
  public static RuntimeException unchecked(Throwable fault) {
    return fault instanceof RuntimeException same ? same : new IllegalStateException(fault);
  }

  /** For work that a stage will not get to. */
  public static FreshetException stopped() {
    return new FreshetException(
        ErrorCode.STOPPED, "the pipeline stopped before it was done", "Start it, and call again.");
  }
}
