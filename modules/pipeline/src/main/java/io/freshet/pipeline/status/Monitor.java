package io.freshet.pipeline.status;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.Position;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.pipeline.capture.Backlog;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.refresh.Groups;
import io.freshet.pipeline.refresh.Keeper;
import io.freshet.pipeline.views.Names;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers for a running pipeline. */
public final class Monitor {
  /** A timeout that is never reached. */
  public static final Duration FOR_EVER = Duration.ofDays(365 * 100);

  private static final Duration POLL = Duration.ofMillis(10);
  private static final Duration USUAL_CUT = Duration.ofSeconds(3);

  private final Capture capture;
  private final Groups groups;
  private final Inquiry<Long> topologyOffset;

  public Monitor(Capture capture, Groups groups, TopicAdmin admin) {
    this.capture = capture;
    this.groups = groups;
    this.topologyOffset = new Inquiry<>(() -> admin.topologyOffset().orElse(0));
  }

  public Status status() {
    Definition definition = capture.definition();
    List<Status.View> views = new ArrayList<>(views(definition, definition.generations()));
    for (ViewRecord record : groups.records()) {
      if (definition.generationOf(record.view()).isEmpty()) {
        views.add(
            new Status.View(
                record.view(),
                ViewState.ORPHANED,
                null,
                null,
                record.refreshedAt(),
                null,
                0,
                null));
      }
    }
    List<String> retries =
        Stream.concat(capture.trouble().stream(), groups.troubles().stream())
            .distinct()
            .collect(Collectors.toCollection(ArrayList::new));
    capture
        .backlog()
        .awaitingCutSince()
        .filter(since -> since.plus(USUAL_CUT).isBefore(Instant.now()))
        .ifPresent(
            since ->
                retries.add(
                    "a load is waiting for the transactions that were open in the source at "
                        + since));
    // A complete view waits for its query, and for no load.
    boolean loading =
        views(definition, definition.fastGenerations()).stream()
            .anyMatch(view -> view.state() == ViewState.LOADING);
    return new Status(views, loading && retries.isEmpty() ? load() : null, retries);
  }

  /**
   * Returns once views show all that the source had committed at the call. It starts no refresh.
   *
   * @param names empty for every view; of a deferred one, only the first fill is then waited for
   * @return the views that were waited for
   * @throws FreshetException if one of them has failed
   */
  public List<Status.View> await(List<String> names, Duration timeout) throws InterruptedException {
    return checked(await(names, !names.isEmpty(), timeout));
  }

  /** As {@link #await}, but a deferred view need only be filled, and a failed one is no error. */
  public List<Status.View> awaitFilled(List<String> names) throws InterruptedException {
    return await(names, false, FOR_EVER);
  }

  /** Returns the views, unless one has failed. */
  public static List<Status.View> checked(List<Status.View> views) {
    for (Status.View view : views) {
      if (view.state() == ViewState.FAILED) {
        throw new FreshetException(
            ErrorCode.VIEW_FAILED,
            "the view " + view.name() + " has failed: " + view.error(),
            "Mend the cause. The view then catches up by itself.");
      }
    }
    return views;
  }

  private List<Status.View> await(List<String> names, boolean deferredToo, Duration timeout)
      throws InterruptedException {
    long began = System.nanoTime();
    groups.keepers().forEach(Keeper::retryRefused);
    Position goal = null;
    while (true) {
      goal = goal != null ? goal : capture.mark(false).orElse(null);
      Definition definition = capture.definition();
      List<PlannedGeneration> named = Names.views(definition, names);
      // The positions are read before the states, which are then no older.
      List<PlannedGeneration> behind = new ArrayList<>();
      for (PlannedGeneration planned : named) {
        PlannedGroup group = definition.groupOf(planned);
        if (goal == null || ((deferredToo || !group.isDeferred()) && !hasReached(group, goal))) {
          behind.add(planned);
        }
      }
      List<Status.View> views = views(definition, named);
      if (goal != null
          && behind.isEmpty()
          && views.stream().noneMatch(view -> view.state() == ViewState.LOADING)) {
        return views;
      }
      if (Duration.ofNanos(System.nanoTime() - began).compareTo(timeout) > 0) {
        throw timedOut(
            deferredToo ? behind.stream().filter(PlannedGeneration::deferred).toList() : List.of());
      }
      groups.pause(POLL);
    }
  }

  private boolean hasReached(PlannedGroup group, Position goal) {
    return groups
        .keeper(group.id())
        .flatMap(Keeper::state)
        .map(state -> state.checkpoint().position())
        .filter(
            position ->
                position >= goal.order()
                    || (capture.position() >= goal.order() && isUnchanged(group, position)))
        .isPresent();
  }

  private boolean isUnchanged(PlannedGroup group, long since) {
    return !group.watched().isEmpty() && !capture.hasChangedAfter(group.id(), since);
  }

  private static FreshetException timedOut(List<PlannedGeneration> deferred) {
    return new FreshetException(
        ErrorCode.TIMED_OUT,
        "the views did not catch up with the source in time",
        deferred.isEmpty()
            ? "Give a longer --timeout. `freshet status` shows what holds them back."
            : "These change only when they are refreshed: "
                + String.join(", ", Names.of(deferred))
                + ". Run `freshet refresh`, or give a longer --timeout.");
  }

  private List<Status.View> views(Definition definition, List<PlannedGeneration> generations) {
    return generations.stream().map(planned -> view(definition.groupOf(planned), planned)).toList();
  }

  private Status.View view(PlannedGroup group, PlannedGeneration planned) {
    Keeper keeper = groups.keeper(group.id()).orElse(null);
    TargetState target = keeper == null ? null : keeper.state().orElse(null);
    if (keeper == null || target == null) {
      return new Status.View(
          planned.view(), ViewState.LOADING, group.group(), null, null, null, 0, null);
    }
    ViewState state = keeper.assignment().stateOf(planned, target);
    Optional<ViewRecord> record = target.recordOf(planned.view());
    return new Status.View(
        planned.view(),
        state,
        group.group(),
        record.map(found -> lag(group, found, target.checkpoint())).orElse(null),
        record.map(ViewRecord::refreshedAt).orElse(null),
        keeper.nextRefresh().orElse(null),
        keeper.failures(),
        record.filter(found -> state == ViewState.FAILED).map(ViewRecord::error).orElse(null));
  }

  /**
   * The age of the oldest commit that the table lacks or, if it lacks none, the last one's delay.
   * Where the oldest is not known, it is the age of the commit that the table shows.
   */
  private @Nullable Duration lag(PlannedGroup group, ViewRecord record, Checkpoint checkpoint) {
    Instant shown = record.committedAt();
    Instant applied = record.refreshedAt();
    if (shown == null || applied == null) {
      return null;
    }
    Optional<Instant> missing;
    if (record.epoch() != checkpoint.epoch() || capture.trouble().isPresent()) {
      missing = Optional.of(shown);
    } else if (group.isDeferred()) {
      missing = isUnchanged(group, checkpoint.position()) ? Optional.empty() : Optional.of(shown);
    } else {
      missing = capture.backlog().oldestAfter(checkpoint.position());
    }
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
        : topologyOffset
            .answer()
            .map(offset -> new Status.Load(backlog.loadedRowsBefore(offset), expected))
            .orElse(null);
  }
}
