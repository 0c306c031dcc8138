package io.freshet.pipeline.disk;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.log.broker.RestartableBroker;
import io.freshet.pipeline.stage.Stage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Runs the embedded broker for as long as its disk has room. To the other stages, a full disk is
 * then an outage of Kafka like any other, and the source keeps the changes meanwhile.
 */
public final class BrokerKeeper implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration AMPLE_POLL = Duration.ofMillis(500);

  private final Path directory;
  private final RestartableBroker broker;
  private final Stage stage = Stage.retryingAll("embedded broker");
  private boolean stopped;

  /** Starts the broker, or throws if there is no room for it. */
  public BrokerKeeper(Path directory, Consumer<Throwable> onFailure) {
    this.directory = directory;
    Room room = Room.of(directory);
    if (!room.allowsStart()) {
      throw room.shortage();
    }
    broker = new RestartableBroker(directory);
    stage.start(this::attempt, onFailure);
  }

  public String address() {
    return broker.address();
  }

  /** Why nothing more may be captured now. */
  public Optional<String> trouble() {
    return stage.trouble();
  }

  @Override
  public void close() {
    stage.close();
    broker.close();
  }

  private void attempt() throws InterruptedException {
    Room room = Room.of(directory);
    boolean failed = !stopped && broker.hasFailed();
    if (failed || (stopped ? !room.allowsStart() : room.isExhausted())) {
      stopped = true;
      broker.stop();
      throw room.allowsStart() ? failure() : room.shortage();
    }
    broker.start();
    stopped = false;
    if (room.isShort()) {
      // No backoff here: the disk may be about to fill.
      stage.report(room.shortage());
    } else {
      stage.succeeded();
    }
    stage.pause(room.isAmple() ? AMPLE_POLL : POLL);
  }

  private RetriableException failure() {
    return new RetriableException(
        ErrorCode.KAFKA_FAILED,
        "the embedded broker failed, as it does when it cannot write to " + directory,
        "Check that disk's space, inodes and quota. freshet.log has the cause.",
        null);
  }
}
