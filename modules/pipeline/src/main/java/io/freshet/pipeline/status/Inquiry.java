package io.freshet.pipeline.status;

import io.freshet.pipeline.stage.Outcomes;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A question to a server that may be away, for a caller who cannot wait. It is asked once at a
 * time, so callers pile up no threads.
 */
public final class Inquiry<T> {
  private static final Logger LOG = LoggerFactory.getLogger(Inquiry.class);
  private static final long PATIENCE_MILLIS = 2000;

  private final Callable<T> question;
  private @Nullable Future<T> asked;

  public Inquiry(Callable<T> question) {
    this.question = question;
  }

  /** Empty if it fails, or does not come within two seconds. */
  public Optional<T> answer() {
    try {
      return Optional.of(ask().get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      LOG.debug("An inquiry got no answer", e);
    }
    return Optional.empty();
  }

  private synchronized Future<T> ask() {
    if (asked == null || asked.isDone()) {
      asked = Outcomes.inBackground("freshet-inquiry", question);
    }
    return asked;
  }
}
