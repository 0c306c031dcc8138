package io.freshet.pipeline.status;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.source.Position;
import io.freshet.core.target.ViewState;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.peers.TargetReport;
import io.freshet.pipeline.views.Names;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Waits until the targets' reports show views filled, and caught up with a mark. */
final class Waiting {
  private static final Duration POLL = Duration.ofMillis(10);

  /** How a wait has ended: the views in the targets that have caught up, and the other targets. */
  record Outcome(List<Status.View> views, List<TargetReport> late) {}

  private final Capture capture;
  private final Sinks sinks;

  Waiting(Capture capture, Sinks sinks) {
    this.capture = capture;
    this.sinks = sinks;
  }

  /** Without a timeout, it gives up on the targets that are away. */
  Outcome await(List<String> names, boolean deferredToo, @Nullable Duration timeout)
      throws InterruptedException {
    long began = System.nanoTime();
    retryRefused();
    Position goal = null;
    String goalOf = "";
    while (true) {
      Definition definition = capture.definition();
      if (goal == null || !goalOf.equals(definition.pipelineId())) {
        goal = capture.mark(false).orElse(null);
        goalOf = definition.pipelineId();
        definition = capture.definition();
      }
      List<PlannedGeneration> named = Names.views(definition, names);
      List<TargetReport> targets = sinks.reports();
      Standings standings = new Standings(capture, definition, targets);
      Set<PlannedGeneration> behind = new LinkedHashSet<>();
      List<TargetReport> late = new ArrayList<>();
      for (TargetReport target : targets) {
        boolean reached = true;
        for (PlannedGeneration planned : named) {
          PlannedGroup group = definition.groupOf(planned);
          if ((deferredToo || !group.isDeferred())
              && (goal == null || !standings.hasReached(target, group, goal))) {
            behind.add(planned);
            reached = false;
          }
        }
        if (goal == null
            || !reached
            || standings.in(target, named).stream()
                .anyMatch(view -> view.state() == ViewState.LOADING)) {
          late.add(target);
        }
      }
      if (Sinks.isEnough(targets, late) && (timeout == null || late.isEmpty())) {
        return new Outcome(standings.worst(named), late);
      }
      if (timeout != null && Duration.ofNanos(System.nanoTime() - began).compareTo(timeout) > 0) {
        throw timedOut(
            behind.stream().filter(PlannedGeneration::deferred).toList(),
            late.size() < targets.size() ? late : List.of());
      }
      sinks.pause(POLL);
    }
  }

  private void retryRefused() {
    if (sinks.reports().stream()
        .flatMap(target -> target.groups().stream())
        .flatMap(group -> group.views().values().stream())
        .anyMatch(view -> view.state() == ViewState.FAILED)) {
      try {
        sinks.desk().retryRefused();
      } catch (RetriableException sinkIsAway) {
        // Its successor tries them at its start.
      }
    }
  }

  private static FreshetException timedOut(
      List<PlannedGeneration> deferred, List<TargetReport> late) {
    return new FreshetException(
        ErrorCode.TIMED_OUT,
        "the views did not catch up with the source in time"
            + late.stream().map(target -> ", in " + target.label()).collect(Collectors.joining()),
        deferred.isEmpty()
            ? "Give a longer --timeout. `freshet status` shows what holds them back."
            : "These change only when they are refreshed: "
                + String.join(", ", Names.of(deferred))
                + ". Run `freshet refresh`, or give a longer --timeout.");
  }
}
