package io.freshet.pipeline.refresh;

import static java.util.Objects.requireNonNull;

import io.freshet.core.target.TargetState;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.sink.Assignment;
import io.freshet.pipeline.sink.GroupWriter;
import io.freshet.pipeline.stage.Servers;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The thread that keeps one group's tables, for as long as its assignment stands. */
public final class Keeper {
  private static final Duration PATIENCE = Duration.ofMillis(250);

  /** What can be asked of a deferred group. */
  public enum Demand {
    REFRESH,
    /** A refresh that may empty a complete view's table and load it. */
    TRUNCATE,
    /** A complete group's last result again, or a refresh if the log no longer has that. */
    REPLAY
  }

  private final Assignment assignment;
  private final Stage stage;
  private final GroupWriter writer;
  private final @Nullable Scheduler scheduler;

  Keeper(
      Servers servers,
      Capture capture,
      Limits limits,
      Assignment assignment,
      GroupWriter.Director director) {
    this.assignment = assignment;
    this.stage = new Stage("writer of the group " + assignment.group().name());
    this.writer = new GroupWriter(servers, assignment, stage, director);
    this.scheduler =
        assignment.group().timing().isDeferred()
            ? new Scheduler(new Context(servers, capture, limits, assignment, stage, writer))
            : null;
  }

  public Assignment assignment() {
    return assignment;
  }

  /** What the target held when it was last read or written; empty before that. */
  public Optional<TargetState> state() {
    return writer.state();
  }

  public Optional<String> trouble() {
    return stage.trouble();
  }

  /** Empty if only a demand will bring one, or if the group follows every commit. */
  public Optional<Instant> nextRefresh() {
    return scheduler == null ? Optional.empty() : scheduler.nextRefresh();
  }

  /** How many refreshes in a row have failed. */
  public int failures() {
    return scheduler == null ? 0 : scheduler.failures();
  }

  /** Whether it has finished a refresh of its own. */
  public boolean hasRefreshed() {
    return scheduler != null && scheduler.hasRefreshed();
  }

  /** The offset from which it would like its log kept, though the target has that already. */
  public long keepFrom() {
    return scheduler == null ? Long.MAX_VALUE : scheduler.keepFrom();
  }

  /** Asks a deferred group for a refresh. The result is false if this keeper is replaced first. */
  public Future<Boolean> request(Demand demand) {
    return requireNonNull(scheduler).request(demand);
  }

  /** Has the next write try again the views whose tables refused their rows. */
  public void retryRefused() {
    writer.retryRefused();
  }

  void start(Consumer<Throwable> onFailure) {
    stage.start(scheduler == null ? writer::follow : scheduler::attempt, onFailure);
  }

  /**
   * Waits until it has ended after {@link #stop}. A long write is broken off, and left to its
   * successor.
   */
  void awaitEnd() throws InterruptedException {
    while (!stage.join(PATIENCE)) {
      writer.cancel();
    }
  }

  /** Tells it to stop, and returns its stage for waiting. */
  Stage stop() {
    stage.stop();
    if (scheduler != null) {
      scheduler.cancel();
    }
    return stage;
  }
}
