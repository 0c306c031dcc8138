package io.freshet.pipeline.status;

import io.freshet.core.refresh.Group;
import io.freshet.core.source.Retention;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewState;
import io.freshet.pipeline.peers.Member;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline at one moment.
 *
 * @param views each as it stands in the target where it stands worst
 * @param load how far the tables' load has come; null if no view waits for one
 * @param retries the faults that are being retried, and what else holds views back
 * @param retention null if the source has not told of it
 */
public record Status(
    List<View> views,
    List<OfTarget> targets,
    @Nullable Load load,
    List<String> retries,
    @Nullable Retention retention,
    List<Member> processes) {
  /**
   * One view.
   *
   * @param group null if it is orphaned
   * @param lag how far its table is behind the source; null if it shows no commit or is not kept
   * @param nextRefresh null if it follows every commit, or waits for a demand
   * @param failures how many of its group's refreshes in a row have failed
   */
  public record View(
      ViewName name,
      ViewState state,
      @Nullable Group group,
      @Nullable Duration lag,
      @Nullable Instant lastRefresh,
      @Nullable Instant nextRefresh,
      int failures,
      @Nullable String error) {}

  /** The views that are kept, in one target. */
  public record OfTarget(String label, List<View> views, List<String> retries) {}

  /** The rows that the topology has taken in, of about so many. */
  public record Load(long rows, long expectedRows) {}
}
