package io.freshet.pipeline.refresh;

import io.freshet.pipeline.peers.Demand;
import io.freshet.pipeline.peers.TargetReport;
import io.freshet.pipeline.sink.Assignment;
import io.freshet.pipeline.sink.GroupWriter;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The thread that keeps one group's tables in one target, for as long as its assignment stands. */
final class Keeper {
  private static final Duration PATIENCE = Duration.ofMillis(250);

  private final Assignment assignment;
  private final Stage stage;
  private final GroupWriter writer;
  private final @Nullable Scheduler scheduler;

  Keeper(Context context) {
    this.assignment = context.assignment();
    this.stage = context.stage();
    this.writer = context.writer();
    this.scheduler = assignment.group().timing().isDeferred() ? new Scheduler(context) : null;
  }

  Assignment assignment() {
    return assignment;
  }

  Stage stage() {
    return stage;
  }

  /** As the target stood when it was last read or written; empty before that. */
  Optional<TargetReport.OfGroup> report() {
    return writer
        .state()
        .map(
            target -> {
              Map<Long, TargetReport.OfView> views = new HashMap<>();
              assignment
                  .generations()
                  .forEach(
                      planned ->
                          views.put(
                              planned.id(),
                              new TargetReport.OfView(
                                  assignment.stateOf(planned, target),
                                  target.recordOf(planned.view()).orElse(null),
                                  writer.rows(planned.view()))));
              return scheduler == null
                  ? new TargetReport.OfGroup(target.checkpoint(), views, null, 0, false)
                  : new TargetReport.OfGroup(
                      target.checkpoint(),
                      views,
                      scheduler.nextRefresh().orElse(null),
                      scheduler.failures(),
                      scheduler.hasRefreshed());
            });
  }

  /** Asks a deferred group for a refresh. The result is false if this keeper is replaced first. */
  Future<Boolean> request(Demand demand) {
    return scheduler == null ? CompletableFuture.completedFuture(false) : scheduler.request(demand);
  }

  /** Has the next write try again the views whose tables refused their rows. */
  void retryRefused() {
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

  /** Tells it to stop, and does not wait. */
  void stop() {
    stage.stop();
    if (scheduler != null) {
      scheduler.cancel();
    }
  }
}
