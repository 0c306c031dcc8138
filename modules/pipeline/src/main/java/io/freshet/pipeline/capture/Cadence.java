package io.freshet.pipeline.capture;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Spaces frames out. The later stages take about twice as long over a frame as capture does, so
 * frames that came faster would only queue. While every target is far behind the gaps widen: small
 * frames then make nothing visible sooner, and their commits take the time needed for catching up.
 */
final class Cadence {
  private static final int WRITES_TO_GAP = 2;
  private static final Duration LONGEST_GAP = Duration.ofMillis(60);
  private static final Duration BEHIND = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);
  private static final int LAG_TO_PAUSE = 8;
  private static final int MOST_SAMPLES = 100;

  /** By our own clock, since the source's may differ. */
  private record Sample(long position, long nanos) {}

  private final Supplier<OptionalLong> shown;
  private final Deque<Sample> unshown = new ArrayDeque<>();
  private @Nullable Long lookedNanos;
  private Duration pause = Duration.ZERO;

  /**
   * @param shown the furthest position that a target shows; empty if none follows every commit
   */
  Cadence(Supplier<OptionalLong> shown) {
    this.shown = shown;
  }

  /** How long to gather changes after a frame whose writing began and ended at these times. */
  Duration after(long position, long beganNanos, long endedNanos) {
    Duration gap = Duration.ofNanos(WRITES_TO_GAP * (endedNanos - beganNanos));
    return Collections.min(List.of(gap, LONGEST_GAP)).plus(pauseForTargets(position, endedNanos));
  }

  private Duration pauseForTargets(long position, long nanos) {
    if (lookedNanos == null || nanos - lookedNanos >= BETWEEN_LOOKS.toNanos()) {
      lookedNanos = nanos;
      if (unshown.size() < MOST_SAMPLES) {
        unshown.add(new Sample(position, nanos));
      }
      long reached = shown.get().orElse(Long.MAX_VALUE);
      unshown.removeIf(sample -> sample.position() <= reached);
      Duration lag = Duration.ofNanos(unshown.isEmpty() ? 0 : nanos - unshown.element().nanos());
      pause =
          lag.compareTo(BEHIND) < 0
              ? Duration.ZERO
              : Collections.min(List.of(lag.dividedBy(LAG_TO_PAUSE), LONGEST_PAUSE));
    }
    return pause;
  }
}
