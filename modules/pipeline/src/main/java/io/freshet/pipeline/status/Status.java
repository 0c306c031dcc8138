package io.freshet.pipeline.status;

import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline at one moment.
 *
 * @param load how far the tables' load has come; null if no view waits for one
 * @param retries the faults that are being retried
 */
public record Status(List<View> views, @Nullable Load load, List<String> retries) {
  /**
   * One view.
   *
   * @param lag how far its table is behind the source; null if it shows no commit or is not kept
   */
  public record View(
      ViewName name,
      ViewState state,
      @Nullable Duration lag,
      @Nullable Instant lastRefresh,
      @Nullable String error) {}

  /** The rows that the topology has taken in, of about so many. */
  public record Load(long rows, long expectedRows) {}
}
