package io.freshet.pipeline.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class RationTest {
  @Test
  void rowsAreNeverReadFasterThanTheRate() throws InterruptedException {
    long began = System.nanoTime();
    Ration ration = new Ration(1000);
    assertThat(ration.isFull(199)).isFalse();
    assertThat(ration.isFull(200)).isTrue();
    ration.spend(200);
    ration.spend(100);
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(298));
  }
}
