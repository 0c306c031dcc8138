package io.freshet.pipeline.refresh;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.TargetState;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.pipeline.peers.Demand;
import io.freshet.pipeline.sink.Assignment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Refreshes one deferred group when it is due or asked, one refresh at a time. A request that comes
 * during a refresh follows it, since that one may not show the caller's commits, and all requests
 * that wait are served by one refresh.
 */
final class Scheduler {
  private static final long POLL_MILLIS = 100;

  private record Request(Demand demand, CompletableFuture<Boolean> done) {}

  private final Context context;
  private final Assignment assignment;
  private final Refresh refresh;
  private final Schedule schedule;
  private final List<Request> requests = new ArrayList<>();
  private boolean recovered;
  private volatile boolean cutShort;
  private volatile boolean hasRefreshed;

  Scheduler(Context context) {
    this.context = context;
    this.assignment = context.assignment();
    this.refresh =
        assignment.isComplete() ? new CompleteRefresh(context) : new FastRefresh(context);
    this.schedule = new Schedule(assignment.group().timing());
  }

  /** The result is false if the scheduler stops first. */
  synchronized Future<Boolean> request(Demand demand) {
    if (context.stage().isStopping()) {
      return CompletableFuture.completedFuture(false);
    }
    Request request = new Request(demand, new CompletableFuture<>());
    requests.add(request);
    notifyAll();
    return request.done();
  }

  /** Now, if one is due or running. */
  Optional<Instant> nextRefresh() {
    return next().map(due -> Collections.max(List.of(due.at(), Instant.now())));
  }

  int failures() {
    return schedule.failures();
  }

  boolean hasRefreshed() {
    return hasRefreshed;
  }

  /** Call it once the stage has been told to stop. */
  void cancel() {

    takeRequests().forEach(request -> request.done().complete(false));
  }

  /** Does one refresh, or waits a moment. */
  void attempt() throws InterruptedException {
    List<Request> taken = recovered ? awaitRequests() : takeRequests();
    try {
      if (!recovered) {
        cutShort = refresh.recover();
        recovered = true;
      }
      serve(taken.stream().map(Request::demand).toList());
    } catch (FreshetException fault) {
      recovered = false;
      if (!context.stage().isStopping()) {
        schedule.failed(Instant.now(), true);
        taken.forEach(request -> request.done().completeExceptionally(fault));
      }
      // Whatever keeps one deferred group from its refresh, the others go on.
      throw fault.code() == ErrorCode.FENCED ? fault : RetriableException.of(fault);
    } finally {
      taken.forEach(request -> request.done().complete(!context.stage().isStopping()));
    }
  }

  private void serve(List<Demand> demands) throws InterruptedException {
    Demand demand = demands.stream().reduce(Demand::and).orElse(null);
    if (demand != null
        && demand.kind() == Demand.Kind.REPLAY
        && refresh.replay("rebuild")
        && facts().unfinished() == null) {
      return;
    }
    Schedule.Due due =
        demands.isEmpty() ? next().orElse(null) : new Schedule.Due(Instant.EPOCH, "demand");
    if (due == null || due.at().isAfter(Instant.now())) {
      if (!schedule.isRetry(due) && !facts().anyFailed()) {
        context.stage().succeeded();
        schedule.succeeded();
      }
      return;
    }
    refresh.run(due.reason(), demand);
    if (context.stage().isStopping()) {
      return;
    }
    context.stage().succeeded();
    cutShort = false;
    hasRefreshed = true;
    if (facts().anyFailed()) {
      schedule.failed(Instant.now(), false);
    } else {
      schedule.succeeded();
    }
  }

  private Optional<Schedule.Due> next() {
    return context.writer().state().flatMap(known -> schedule.next(facts()));
  }

  private Schedule.Facts facts() {
    TargetState target = context.writer().state().orElseThrow();
    String unfinished = cutShort ? "interrupted" : refresh.isBehind() ? "another target" : null;
    Instant lastRefresh = null;
    boolean anyFailed = false;
    for (PlannedGeneration planned : assignment.generations()) {
      switch (assignment.stateOf(planned, target)) {
        case LIVE -> lastRefresh = target.recordOf(planned.view()).orElseThrow().refreshedAt();
        case FAILED -> anyFailed = true;
        case LOADING, ORPHANED -> unfinished = planned.generation().reason();
      }
    }
    boolean changed =
        context
            .capture()
            .map(report -> report.changed().get(assignment.id()))
            .filter(position -> position > target.checkpoint().position())
            .isPresent();
    return new Schedule.Facts(unfinished, lastRefresh, anyFailed, changed);
  }

  private synchronized List<Request> awaitRequests() throws InterruptedException {
    if (requests.isEmpty()) {
      TimeUnit.MILLISECONDS.timedWait(this, POLL_MILLIS);
    }
    return takeRequests();
  }

  private synchronized List<Request> takeRequests() {
    List<Request> taken = List.copyOf(requests);
    requests.clear();
    return taken;
  }
}
