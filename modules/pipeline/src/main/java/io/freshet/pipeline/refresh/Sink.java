package io.freshet.pipeline.refresh;

import io.freshet.core.refresh.PastRefresh;
import io.freshet.core.target.ViewName;
import io.freshet.pipeline.peers.Demand;
import io.freshet.pipeline.peers.SinkDesk;
import io.freshet.pipeline.peers.TargetReport;
import io.freshet.pipeline.stage.Destination;
import io.freshet.pipeline.stage.Outcomes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The sink role. Each target has writers of its own, so one that is slow or down holds no other
 * back.
 */
public final class Sink implements SinkDesk, AutoCloseable {
  private final List<Groups> targets;

  private Sink(List<Groups> targets) {
    this.targets = targets;
  }

  /**
   * Starts writing, once there is a definition.
   *
   * @param memoryBytes for the deltas that all writers have at hand
   * @param onFailure hears a fault that will not pass. Among several targets, every fault is
   *     retried.
   */
  public static Sink start(
      Upstream upstream,
      List<Destination> destinations,
      long memoryBytes,
      Consumer<Throwable> onFailure) {
    Sink sink =
        new Sink(
            destinations.stream()
                .map(
                    target ->
                        new Groups(
                            upstream,
                            target,
                            memoryBytes / destinations.size(),
                            destinations.size() > 1,
                            onFailure))
                .toList());
    sink.targets.forEach(Groups::start);
    return sink;
  }

  @Override
  public List<TargetReport> report() {
    return targets.stream().map(Groups::report).toList();
  }

  @Override
  public boolean refresh(String target, long group, Demand demand) throws InterruptedException {
    Optional<Keeper> keeper =
        targets.stream()
            .filter(groups -> groups.label().equals(target))
            .findAny()
            .flatMap(groups -> groups.keeper(group));
    return keeper.isPresent() && Outcomes.await(keeper.get().request(demand));
  }

  @Override
  public void retryRefused() {
    targets.forEach(groups -> groups.keepers().forEach(Keeper::retryRefused));
  }

  @Override
  public Map<String, List<PastRefresh>> history(ViewName view, int most) {
    Map<String, List<PastRefresh>> histories = new HashMap<>();
    targets.forEach(
        groups ->
            groups.history(view, most).ifPresent(past -> histories.put(groups.label(), past)));
    return histories;
  }

  @Override
  public void drop(List<ViewName> views, boolean preserveTables) {
    targets.forEach(groups -> groups.drop(views, preserveTables));
  }

  @Override
  public void close() {
    targets.forEach(Groups::stop);
    targets.forEach(Groups::close);
  }
}
