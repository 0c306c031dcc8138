package io.freshet.pipeline.results;

import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.capture.Origin;
import io.freshet.pipeline.peers.CaptureDesk;
import io.freshet.pipeline.peers.Order;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Serves the targets' orders for complete refreshes. A group's log has one writer, and a result
 * that one target has ordered serves the others too.
 */
public final class Results implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);

  private final Origin origin;
  private final Capture capture;
  private final Semaphore permits;
  private final Duration timeout;
  private final Stage stage = new Stage("director of the complete refreshes");
  private final Map<String, ResultLog> logs = new ConcurrentHashMap<>();

  /**
   * Runs nothing until it is asked.
   *
   * @param atOnce how many groups may be refreshed on the source at a time
   * @param timeout for each query
   */
  public Results(Origin origin, Capture capture, int atOnce, Duration timeout) {
    this.origin = origin;
    this.capture = capture;
    this.permits = new Semaphore(atOnce, true);
    this.timeout = timeout;
  }

  public void start(Consumer<Throwable> onFailure) {
    stage.start(this::cancelOutdated, onFailure);
  }

  /** See {@link CaptureDesk#produce}. */
  public @Nullable Long produce(Order order) throws InterruptedException {
    Production production = new Production(origin, capture, stage, order, timeout);
    return production.isWanted() ? log(order.topic()).serve(order, production, permits) : null;
  }

  /** The offset from which a group's log holds its last result. */
  public long keepFrom(String topic) {
    return log(topic).keepFrom();
  }

  /** By log, where the last frame starts of the last result that was written here. */
  public Map<String, Long> lastFrames() {
    Map<String, Long> offsets = new HashMap<>();
    logs.forEach((topic, log) -> log.lastFrame().ifPresent(offset -> offsets.put(topic, offset)));
    return offsets;
  }

  @Override
  public void close() {
    stage.close();
    logs.values().forEach(ResultLog::cancelIfUnwanted);
  }

  private ResultLog log(String topic) {
    return logs.computeIfAbsent(topic, unused -> new ResultLog(origin.kafka(), topic));
  }

  private void cancelOutdated() throws InterruptedException {
    stage.pause(POLL);
    logs.values().forEach(ResultLog::cancelIfUnwanted);
  }
}
