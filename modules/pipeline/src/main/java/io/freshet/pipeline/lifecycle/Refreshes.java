package io.freshet.pipeline.lifecycle;

import io.freshet.core.error.FreshetException;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.peers.Demand;
import io.freshet.pipeline.peers.TargetReport;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.status.Monitor;
import io.freshet.pipeline.status.Sinks;
import io.freshet.pipeline.status.Status;
import io.freshet.pipeline.views.Names;
import io.freshet.pipeline.views.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.BiPredicate;

/** Refreshes and rebuilds views on demand. Each call returns once its outcome is visible. */
public final class Refreshes {
  private static final Duration POLL = Duration.ofMillis(20);

  private record Place(String target, long group) {}

  private final Capture capture;
  private final Sinks sinks;
  private final Monitor monitor;

  public Refreshes(Capture capture, Sinks sinks, Monitor monitor) {
    this.capture = capture;
    this.sinks = sinks;
    this.monitor = monitor;
  }

  /**
   * Refreshes the groups of these views, and these groups.
   *
   * @param complete whether fast views too are computed from the source's tables again
   * @param atomic false lets a complete view's table be emptied and loaded
   */
  public List<Status.View> refresh(List<String> names, boolean complete, boolean atomic)
      throws InterruptedException {
    List<PlannedGeneration> named = Names.viewsOrGroups(capture.definition(), names);
    List<String> views = Names.of(named);
    if (complete) {
      renew(views, true);
    }
    demand(views, atomic ? Demand.Kind.REFRESH : Demand.Kind.TRUNCATE, (group, refreshed) -> true);
    return Monitor.checked(monitor.awaitFilled(views));
  }

  /** Catches up with the source, and refreshes each group that has not been since the start. */
  public List<Status.View> refreshAll() throws InterruptedException {
    monitor.awaitFilledSomewhere(List.of());
    demand(List.of(), Demand.Kind.REFRESH, (group, refreshed) -> !refreshed);
    return Monitor.checked(monitor.awaitFilled(List.of()));
  }

  /**
   * Fills fast views anew from the mirror, and writes complete ones their last results again.
   *
   * @param fromSource whether the tables are loaded, and the queries run, again first
   */
  public List<Status.View> rebuild(List<String> views, boolean fromSource)
      throws InterruptedException {
    renew(views, fromSource);
    demand(
        views,
        fromSource ? Demand.Kind.REFRESH : Demand.Kind.REPLAY,
        (group, refreshed) -> group.isComplete());
    return Monitor.checked(monitor.awaitFilled(views));
  }

  private void renew(List<String> views, boolean fromSource) throws InterruptedException {
    Definition definition = capture.definition();
    List<PlannedGeneration> fast = new ArrayList<>(Names.views(definition, views));
    fast.retainAll(definition.fastGenerations());
    if (!fast.isEmpty()) {
      Renewal renewal =
          Renewal.ofGenerations(
              fast.stream().map(PlannedGeneration::id).toList(),
              fromSource ? "rebuild from source" : "rebuild");
      List<Long> tables = fast.stream().flatMap(planned -> planned.tables().stream()).toList();
      Outcomes.await(
          capture.redefine(null, fromSource ? renewal.and(Renewal.ofTables(tables)) : renewal));
    }
  }

  /**
   * Asks the views' deferred groups in all targets at once, and again where a writer is replaced
   * meanwhile.
   */
  private void demand(
      List<String> views, Demand.Kind kind, BiPredicate<PlannedGroup, Boolean> wanted)
      throws InterruptedException {
    Demand demand = new Demand(kind, System.currentTimeMillis());
    Set<Place> served = new HashSet<>();
    Map<Place, Future<Boolean>> asked = new LinkedHashMap<>();
    do {
      sinks.pause(asked.isEmpty() ? Duration.ZERO : POLL);
      asked.clear();
      Sinks.Settled settled = sinks.awaitSettled();
      Definition definition = settled.definition();
      for (PlannedGroup group :
          Names.views(definition, views).stream()
              .map(definition::groupOf)
              .filter(PlannedGroup::isDeferred)
              .distinct()
              .toList()) {
        for (TargetReport target : settled.targets()) {
          Place place = new Place(target.label(), group.id());
          boolean refreshed =
              target
                  .group(definition, group.id())
                  .filter(TargetReport.OfGroup::hasRefreshed)
                  .isPresent();
          if (wanted.test(group, refreshed) && !served.contains(place)) {
            asked.put(
                place,
                Outcomes.inBackground(
                    "freshet-demand",
                    () ->
                        sinks.desk().refresh(place.target(), place.group(), demand)
                            || target.away()));
          }
        }
      }
      served.addAll(awaitAll(asked));
    } while (!served.containsAll(asked.keySet()));
  }

  /**
   * Returns those that were served. A target that fails does not cut the others' refreshes short.
   */
  private static Set<Place> awaitAll(Map<Place, Future<Boolean>> asked)
      throws InterruptedException {
    Set<Place> served = new HashSet<>();
    FreshetException first = null;
    for (Map.Entry<Place, Future<Boolean>> request : asked.entrySet()) {
      try {
        if (Outcomes.await(request.getValue())) {
          served.add(request.getKey());
        }
      } catch (FreshetException fault) {
        first = first == null ? fault : first;
      }
    }
    if (first != null) {
      throw first;
    }
    return served;
  }
}
