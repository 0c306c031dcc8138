package io.freshet.pipeline.lifecycle;

import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.refresh.Groups;
import io.freshet.pipeline.refresh.Keeper;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.status.Monitor;
import io.freshet.pipeline.status.Status;
import io.freshet.pipeline.views.Names;
import io.freshet.pipeline.views.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Refreshes and rebuilds views on demand. Each call returns once its outcome is visible. */
public final class Refreshes {
  private final Capture capture;
  private final Groups groups;
  private final Monitor monitor;

  public Refreshes(Capture capture, Groups groups, Monitor monitor) {
    this.capture = capture;
    this.groups = groups;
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
    demand(views, keeper -> atomic ? Keeper.Demand.REFRESH : Keeper.Demand.TRUNCATE);
    return Monitor.checked(monitor.awaitFilled(views));
  }

  /** Catches up with the source, and refreshes each group that has not been since the start. */
  public List<Status.View> refreshAll() throws InterruptedException {
    monitor.awaitFilled(List.of());
    demand(List.of(), keeper -> keeper.hasRefreshed() ? null : Keeper.Demand.REFRESH);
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
    Keeper.Demand demand = fromSource ? Keeper.Demand.REFRESH : Keeper.Demand.REPLAY;
    demand(views, keeper -> keeper.assignment().isComplete() ? demand : null);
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

  /** Asks the views' deferred groups all at once, and again if a keeper is replaced meanwhile. */
  private void demand(List<String> views, Function<Keeper, Keeper.@Nullable Demand> demands)
      throws InterruptedException {
    Set<Long> served = new HashSet<>();
    Map<Long, Future<Boolean>> asked = new HashMap<>();
    do {
      asked.clear();
      for (PlannedGeneration planned : Names.views(groups.awaitSettled(), views)) {
        long group = planned.group();
        if (planned.deferred() && !served.contains(group) && !asked.containsKey(group)) {
          asked.put(
              group,
              groups
                  .keeper(group)
                  .map(keeper -> ask(keeper, demands.apply(keeper)))
                  .orElse(CompletableFuture.completedFuture(false)));
        }
      }
      for (Map.Entry<Long, Future<Boolean>> request : asked.entrySet()) {
        if (Outcomes.await(request.getValue())) {
          served.add(request.getKey());
        }
      }
      groups.pause(Duration.ZERO);
    } while (!served.containsAll(asked.keySet()));
  }

  private static Future<Boolean> ask(Keeper keeper, Keeper.@Nullable Demand demand) {
    return demand == null ? CompletableFuture.completedFuture(true) : keeper.request(demand);
  }
}
