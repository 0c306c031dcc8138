package io.freshet.pipeline.stage;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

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

  /** For work that a stage will not get to. */
  public static FreshetException stopped() {
    return new FreshetException(
        ErrorCode.STOPPED, "the pipeline stopped before it was done", "Start it, and call again.");
  }
}
