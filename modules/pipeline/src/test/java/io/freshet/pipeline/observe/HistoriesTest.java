package io.freshet.pipeline.observe;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.target.ViewName;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class HistoriesTest {
  private static final ViewName KEPT = new ViewName(null, "kept");
  private static final ViewName GONE = new ViewName(null, "gone");

  private final BlockingQueue<ViewName> asked = new LinkedBlockingQueue<>();
  private final Semaphore answers = new Semaphore(0);
  private final Histories histories =
      new Histories(
          view -> {
            asked.add(view);
            answers.acquireUninterruptibly();
            return Map.of();
          });

  @Test
  void aViewThatHasGoneIsForgottenWithItsOpenQuestion() throws InterruptedException {
    try {
      askWithoutWaiting(KEPT);
      assertThat(nextAsked()).isEqualTo(KEPT);
      askWithoutWaiting(GONE);
      assertThat(nextAsked()).isEqualTo(GONE);

      histories.retain(List.of(KEPT));
      askWithoutWaiting(KEPT);
      askWithoutWaiting(GONE);
      assertThat(nextAsked()).isEqualTo(GONE);
      assertThat(asked).isEmpty();
    } finally {
      answers.release(4);
    }
  }

  private void askWithoutWaiting(ViewName view) {
    Thread.currentThread().interrupt();
    histories.of(view);
    assertThat(Thread.interrupted()).isTrue();
  }

  private ViewName nextAsked() throws InterruptedException {
    return asked.poll(1, TimeUnit.MINUTES);
  }
}
