package io.freshet.pipeline.refresh;

import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * What the deferred groups share.
 *
 * @param queries one for each complete refresh that may run on the source at once
 * @param connections one for each deferred group that may write to the target at once
 * @param queryTimeout for each query of a complete refresh
 */
public record Limits(Semaphore queries, Semaphore connections, Duration queryTimeout) {
  private static final int CONNECTIONS = 8;
  private static final long POLL_MILLIS = 500;

  public static Limits of(int queries, Duration queryTimeout) {
    return new Limits(new Semaphore(queries, true), new Semaphore(CONNECTIONS, true), queryTimeout);
  }

  /** Does the work once there is a permit, unless the stage stops first. */
  static void within(Semaphore permits, Stage stage, Stage.Attempt work)
      throws InterruptedException {
    while (!stage.isStopping()) {
      if (permits.tryAcquire(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        try {
          work.run();
          return;
        } finally {
          permits.release();
        }
      }
    }
  }
}
