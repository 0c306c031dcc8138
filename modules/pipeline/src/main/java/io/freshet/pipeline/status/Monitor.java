package io.freshet.pipeline.status;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.Position;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.pipeline.capture.Backlog;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.sink.SinkWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers for a running pipeline. */
public final class Monitor {
  private static final long POLL_MILLIS = 10;

  /** A mark is forgotten if capture starts anew, so a wait asks for another now and then. */
  private static final Duration REMARK = Duration.ofSeconds(1);

  private final Capture capture;
  private final SinkWriter sink;
  private final TopicAdmin admin;

  public Monitor(Capture capture, SinkWriter sink, TopicAdmin admin) {
    this.capture = capture;
    this.sink = sink;
    this.admin = admin;
  }

  public Status status() {
    TargetState target = sink.state();
    List<Status.View> views = views(capture.definition(), target);
    List<String> retries =
        Stream.concat(capture.trouble().stream(), sink.trouble().stream()).toList();
    boolean loading = views.stream().anyMatch(view -> view.state() == ViewState.LOADING);
    return new Status(views, loading && retries.isEmpty() ? load() : null, retries);
  }

  /**
   * Returns once views show all that the source had committed at the call.
   *
   * @param names empty for every view that is kept
   * @return the views that were waited for
   */
  public List<Status.View> await(List<String> names, Duration timeout) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    names.forEach(this::checkKept);
    sink.retryRefused();
    Position goal = null;
    long markedAt = 0;
    while (true) {
      if (goal == null || System.nanoTime() - markedAt > REMARK.toNanos()) {
        Position marked = capture.mark().orElse(null);
        goal = goal == null ? marked : goal;
        markedAt = System.nanoTime();
      }
      TargetState target = sink.state();
      List<Status.View> views =
          views(capture.definition(), target).stream()
              .filter(view -> isNamed(view, names))
              .toList();
      if (goal != null
          && target.checkpoint().position() >= goal.order()
          && views.stream().noneMatch(view -> view.state() == ViewState.LOADING)) {
        views.forEach(Monitor::checkNotFailed);
        return views;
      }
      if (System.nanoTime() - deadline > 0) {
        throw new FreshetException(
            ErrorCode.TIMED_OUT,
            "the views did not catch up with the source in time",
            "Give a longer --timeout. `freshet status` shows what holds them back.");
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private List<Status.View> views(Definition definition, TargetState target) {
    Map<ViewName, ViewRecord> records = new LinkedHashMap<>();
    target.views().forEach(record -> records.put(record.view(), record));
    List<Status.View> views = new ArrayList<>();
    for (PlannedGeneration planned : definition.generations()) {
      ViewRecord record = records.remove(planned.view());
      // Until the target has an epoch of this generation, its record speaks of an older one.
      boolean current =
          record != null
              && (record.generation() == planned.id()
                  || (record.state() == ViewState.FAILED && tracks(target, planned)));
      views.add(
          record == null
              ? new Status.View(planned.view(), ViewState.LOADING, null, null, null)
              : view(record, current ? record.state() : ViewState.LOADING, target));
    }
    records.values().forEach(record -> views.add(view(record, ViewState.ORPHANED, target)));
    return views;
  }

  private static boolean tracks(TargetState target, PlannedGeneration planned) {
    return target.generations().stream().anyMatch(generation -> generation.id() == planned.id());
  }

  private Status.View view(ViewRecord record, ViewState state, TargetState target) {
    return new Status.View(
        record.view(),
        state,
        state == ViewState.ORPHANED ? null : lag(record, target.checkpoint()),
        record.refreshedAt(),
        state == ViewState.FAILED ? record.error() : null);
  }

  /**
   * The age of the oldest commit that the table lacks or, if it lacks none, the last one's delay.
   */
  private @Nullable Duration lag(ViewRecord record, Checkpoint checkpoint) {
    Instant shown = record.committedAt();
    Instant applied = record.refreshedAt();
    if (shown == null || applied == null) {
      return null;
    }
    boolean held = record.epoch() != checkpoint.epoch() || capture.trouble().isPresent();
    Optional<Instant> missing =
        held ? Optional.of(shown) : capture.backlog().oldestAfter(checkpoint.position());
    Duration lag =
        missing
            .map(oldest -> Duration.between(oldest, Instant.now()))
            .orElse(Duration.between(shown, applied));
    return lag.isNegative() ? Duration.ZERO : lag; // The source's clock may be ahead of ours.
  }

  private Status.@Nullable Load load() {
    Backlog backlog = capture.backlog();
    long expected = backlog.expectedRows();
    return expected == 0
        ? null
        : new Status.Load(backlog.loadedRowsBefore(admin.topologyOffset().orElse(0)), expected);
  }

  private void checkKept(String name) {
    List<String> kept =
        capture.definition().generations().stream()
            .map(planned -> planned.view().toString())
            .toList();
    if (!kept.contains(name)) {
      throw new FreshetException(
          ErrorCode.UNKNOWN_VIEW,
          "the pipeline keeps no view named " + name,
          "Name one of these: " + String.join(", ", kept) + ".");
    }
  }

  private static boolean isNamed(Status.View view, List<String> names) {
    return names.isEmpty()
        ? view.state() != ViewState.ORPHANED
        : names.contains(view.name().toString());
  }

  private static void checkNotFailed(Status.View view) {
    if (view.state() == ViewState.FAILED) {
      throw new FreshetException(
          ErrorCode.VIEW_FAILED,
          "the view " + view.name() + " has failed: " + view.error(),
          "Mend the cause. The view then catches up by itself.");
    }
  }
}
