package io.freshet.pipeline.refresh;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.source.Position;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.sink.Assignment;
import io.freshet.pipeline.sink.GroupWriter;
import io.freshet.pipeline.stage.Servers;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.Optional;

/** What a group's refresh works with. */
record Context(
    Servers servers,
    Capture capture,
    Limits limits,
    Assignment assignment,
    Stage stage,
    GroupWriter writer) {
  private static final Duration POLL = Duration.ofMillis(20);

  /** Does work in the target, when it is this group's turn. */
  void inTarget(Stage.Attempt work) throws InterruptedException {
    Limits.within(limits.connections(), stage, work);
  }

  /** Names the present, once capture is running and watches all that it should for the group. */
  Optional<Position> mark(boolean forAll) throws InterruptedException {
    do {
      Optional<Position> mark =
          capture.isWatching(assignment.id()) ? capture.mark(forAll) : Optional.empty();
      if (mark.isPresent()) {
        return mark;
      }
      Optional<String> trouble = capture.trouble();
      if (trouble.isPresent()) {
        throw new RetriableException(
            ErrorCode.SOURCE_FAILED, trouble.get(), "Try again once capture works.", null);
      }
    } while (stage.pause(POLL));
    return Optional.empty();
  }

  /** Waits a while for capture to come to a position, and returns how far it has come. */
  long awaitCapture(Position position, Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    boolean going = true;
    while (going && capture.position() < position.order()) {
      going = stage.pause(POLL) && System.nanoTime() - deadline < 0;
    }
    return capture.position();
  }
}
