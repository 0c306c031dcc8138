package io.freshet.pipeline.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class BacklogTest {
  @Test
  void aLoadEndsOnlyItsOwnWaitForACut() {
    Instant givenUp = Instant.EPOCH;
    Instant next = givenUp.plusSeconds(1);
    Backlog backlog = new Backlog();
    backlog.awaitCut(givenUp);
    backlog.awaitCut(next);

    backlog.endWaitForCut(givenUp);
    assertThat(backlog.awaitingCutSince()).contains(next);

    backlog.endWaitForCut(next);
    assertThat(backlog.awaitingCutSince()).isEmpty();
  }
}
