package io.freshet.pipeline.refresh;

import io.freshet.pipeline.peers.CaptureDesk;
import io.freshet.pipeline.peers.Peers;
import io.freshet.pipeline.sink.Assignment;
import io.freshet.pipeline.sink.GroupWriter;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a group's refresh works with.
 *
 * @param connections one for each deferred group that may write to the target at once
 */
record Context(
    Kafka kafka,
    Peers peers,
    Semaphore connections,
    Assignment assignment,
    Stage stage,
    GroupWriter writer) {
  private static final Duration POLL = Duration.ofMillis(20);
  private static final long TURN_POLL_MILLIS = 500;

  /** Does work in the target when it is this group's turn, unless the stage stops first. */
  void inTarget(Stage.Attempt work) throws InterruptedException {
    while (!stage.isStopping()) {
      if (connections.tryAcquire(TURN_POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        try {
          work.run();
          return;
        } finally {
          connections.release();
        }
      }
    }
  }

  /**
   * Asks capture until it has an answer. Empty if the stage stops first, which leaves the call to
   * end by itself.
   */
  <T> Optional<T> ask(Callable<@Nullable T> question) throws InterruptedException {
    do {
      Future<Optional<T>> answer =
          Outcomes.inBackground("freshet-order", () -> Optional.ofNullable(question.call()));
      while (!answer.isDone()) {
        if (!stage.pause(POLL)) {
          return Optional.empty();
        }
      }
      if (Outcomes.await(answer).isPresent()) {
        return Outcomes.await(answer);
      }
    } while (stage.pause(POLL));
    return Optional.empty();
  }

  /** Empty while nobody captures. */
  Optional<CaptureDesk.Report> capture() {
    return peers.captureReport(assignment.pipelineId());
  }
}
