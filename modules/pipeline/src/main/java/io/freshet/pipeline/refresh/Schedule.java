package io.freshet.pipeline.refresh;

import io.freshet.core.refresh.Timing;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When a deferred group is next due. It depends only on what the target and the log hold, and on
 * the failures in a row.
 */
final class Schedule {
  private static final Duration FIRST_RETRY = Duration.ofSeconds(2);
  private static final Duration LONGEST_RETRY = Duration.ofMinutes(5);

  record Due(Instant at, String reason) {}

  /**
   * How a group stands.
   *
   * @param unfinished why a refresh is owed whatever the timing, if one is
   * @param lastRefresh of its live views; null if it has none
   * @param changed whether a table that it watches has changed since then
   */
  record Facts(
      @Nullable String unfinished,
      @Nullable Instant lastRefresh,
      boolean anyFailed,
      boolean changed) {}

  private final Timing timing;
  private int failures;
  private Instant retryAt = Instant.EPOCH;

  /** Whether the last refresh broke off, so that not even the live views may have another yet. */
  private boolean brokeOff;

  Schedule(Timing timing) {
    this.timing = timing;
  }

  synchronized Optional<Due> next(Facts facts) {
    if (facts.unfinished() != null) {
      return Optional.of(new Due(retryAt, facts.unfinished()));
    }
    Stream<Due> retry = facts.anyFailed() ? Stream.of(new Due(retryAt, "retry")) : Stream.empty();
    return Stream.concat(retry, Stream.ofNullable(byTiming(facts)))
        .map(due -> brokeOff && due.at().isBefore(retryAt) ? new Due(retryAt, due.reason()) : due)
        .min(Comparator.comparing(Due::at));
  }

  /** Whether a refresh is one that a failure has put off. */
  synchronized boolean isRetry(@Nullable Due due) {
    return due != null && due.at().equals(retryAt);
  }

  synchronized int failures() {
    return failures;
  }

  synchronized void succeeded() {
    failures = 0;
    retryAt = Instant.EPOCH;
    brokeOff = false;
  }

  /** Notes a refresh in which some view failed, or which as a whole broke off. */
  synchronized void failed(Instant now, boolean asAWhole) {
    Duration pause = FIRST_RETRY.multipliedBy(1L << Math.min(failures++, 20));
    retryAt = now.plus(Collections.min(List.of(pause, LONGEST_RETRY)));
    brokeOff = asAWhole;
  }

  private @Nullable Due byTiming(Facts facts) {
    Instant last = facts.lastRefresh();
    if (last == null) {
      return null;
    }
    return switch (timing.kind()) {
      case ON_COMMIT, ON_DEMAND -> null;
      case EVERY -> new Due(last.plusMillis(timing.maxMillis()), "schedule");
      case ON_CHANGE ->
          facts.changed()
              ? new Due(last.plusMillis(timing.minMillis()), "change")
              : new Due(last.plusMillis(timing.maxMillis()), "maximum age");
    };
  }
}
