package io.freshet.pipeline.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class CadenceTest {
  private OptionalLong shown = OptionalLong.of(0);
  private final Cadence cadence = new Cadence(() -> shown);

  @Test
  void framesAreSpacedOnlyWhileTheTargetsAreFarBehind() {
    assertThat(List.of(pauseAt(1, 0), pauseAt(2, 1_900), pauseAt(3, 2_000), pauseAt(4, 60_000)))
        .containsExactly(0L, 0L, 250L, 500L);
    shown = OptionalLong.of(3);
    assertThat(pauseAt(5, 60_200)).isZero();
  }

  @Test
  void deferredGroupsAloneSpaceNothing() {
    shown = OptionalLong.empty();
    assertThat(List.of(pauseAt(1, 0), pauseAt(2, 60_000))).containsOnly(0L);
  }

  @Test
  void aSlowWriteIsFollowedByALongerGapUpToALimit() {
    shown = OptionalLong.empty();
    assertThat(List.of(pauseAfter(1, 0, 5), pauseAfter(2, 100, 120), pauseAfter(3, 200, 9_000)))
        .containsExactly(10L, 40L, 60L);
  }

  private long pauseAt(long position, long millis) {
    return pauseAfter(position, millis, millis);
  }

  private long pauseAfter(long position, long beganMillis, long endedMillis) {
    return cadence.after(position, beganMillis * 1_000_000, endedMillis * 1_000_000).toMillis();
  }
}
