package io.freshet.pipeline.refresh;

import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.PastRefresh;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Target;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.log.definition.Definition;
import io.freshet.pipeline.peers.TargetReport;
import io.freshet.pipeline.sink.Assignment;
import io.freshet.pipeline.sink.GroupWriter;
import io.freshet.pipeline.stage.Destination;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each group of the current definition a {@link Keeper} in one target. A keeper has ended
 * before the one starts that takes over any of its views, so no two write one table.
 */
final class Groups implements GroupWriter.Director, AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(50);

  /** How many deferred groups may write to the target at once. */
  private static final int CONNECTIONS = 8;

  /** Commands stop waiting for a target that has been failing for this long, if another works. */
  private static final Duration AWAY = Duration.ofSeconds(10);

  private final Upstream upstream;
  private final Destination destination;
  private final long memoryBytes;
  private final boolean amongOthers;
  private final Consumer<Throwable> onFailure;
  private final Stage stage;
  private final Semaphore connections = new Semaphore(CONNECTIONS, true);
  private final Map<Long, Keeper> keepers = new ConcurrentHashMap<>();
  private volatile @Nullable Definition settled;
  private volatile long settledId;
  private volatile int fingerprint;
  private volatile List<ViewRecord> records = List.of();

  Groups(
      Upstream upstream,
      Destination destination,
      long memoryBytes,
      boolean amongOthers,
      Consumer<Throwable> onFailure) {
    this.upstream = upstream;
    this.destination = destination;
    this.memoryBytes = memoryBytes;
    this.amongOthers = amongOthers;
    this.onFailure = onFailure;
    this.stage = stage("director of the groups");
  }

  void start() {
    stage.start(this::attempt, onFailure);
  }

  String label() {
    return destination.label();
  }

  /** Empty between two keepers, and for a group that has gone. */
  Optional<Keeper> keeper(long group) {
    return Optional.ofNullable(keepers.get(group));
  }

  List<Keeper> keepers() {
    return List.copyOf(keepers.values());
  }

  TargetReport report() {
    int running = fingerprint; // Read first, so that the rest is no older.
    List<Stage> stages =
        Stream.concat(Stream.of(stage), keepers().stream().map(Keeper::stage)).toList();
    return new TargetReport(
        label(),
        running,
        keepers().stream().flatMap(keeper -> keeper.report().stream()).toList(),
        records,
        stages.stream().flatMap(each -> each.trouble().stream()).distinct().toList(),
        stages.stream().anyMatch(each -> each.hasFailedFor(AWAY)));
  }

  /** Empty if the target is away. */
  Optional<List<PastRefresh>> history(ViewName view, int most) {
    try (Target target = destination.open()) {
      return Optional.of(target.history(view, most));
    } catch (FreshetException toldByItsWriters) {
      return Optional.empty();
    }
  }

  /** Drops views that the settled definition does not keep. */
  synchronized void drop(List<ViewName> views, boolean preserveTables) {
    try (Target target = destination.open()) {
      target.drop(views, preserveTables);
      records = target.views();
    }
  }

  @Override
  public long settledId() {
    return settledId;
  }

  @Override
  public Future<?> refill(String pipelineId, Set<Long> generations) {
    return Outcomes.inBackground(
        "freshet-refill",
        () -> {
          upstream.peers().capture().refill(pipelineId, generations);
          return true;
        });
  }

  @Override
  public long bufferBytes() {
    long deferred =
        keepers().stream()
            .filter(keeper -> keeper.assignment().group().timing().isDeferred())
            .count();
    return memoryBytes / Math.max(1, keepers.size() - deferred + Math.min(deferred, CONNECTIONS));
  }

  @Override
  public void shown() {
    upstream.onShown().run();
  }

  /** Tells all to stop, and does not wait. */
  void stop() {
    stage.stop();
    keepers().forEach(Keeper::stop);
  }

  @Override
  public void close() {
    stage.close();
    keepers().forEach(Keeper::stop);
    keepers().forEach(keeper -> keeper.stage().close());
  }

  private Stage stage(String name) {
    return new Stage(amongOthers ? name + " in " + label() : name, upstream.hasRole(), amongOthers);
  }

  private void attempt() throws InterruptedException {
    Definition definition = upstream.definitions().get().orElse(null);
    if (definition != null && !definition.equals(settled)) {
      settle(definition);
      stage.succeeded();
    }
    stage.pause(POLL);
  }

  private synchronized void settle(Definition definition) throws InterruptedException {
    List<Assignment> assignments =
        definition.groups().stream()
            .map(group -> Assignment.of(definition, group, upstream.kafka().topics(definition)))
            .toList();
    Definition last = settled;
    boolean first = last == null || !last.pipelineId().equals(definition.pipelineId());
    List<Keeper> outdated =
        keepers().stream().filter(keeper -> !assignments.contains(keeper.assignment())).toList();
    outdated.forEach(Keeper::stop);
    for (Keeper stopped : outdated) {
      stopped.awaitEnd();
    }
    keepers.values().removeAll(outdated);
    settledId = definition.lastId();
    try (Target target = destination.open()) {
      if (first) {
        target.takeOver();
      }
      for (Checkpoint checkpoint : target.checkpoints()) {
        // Those of another id are left by an earlier pipeline of this name, if they are there at
        // the start.
        if (checkpoint.pipelineId().equals(definition.pipelineId())
            ? definition.group(checkpoint.group()).isEmpty()
            : first) {
          target.retire(checkpoint.group());
        }
      }
      Map<ViewName, Group> kept = new LinkedHashMap<>();
      definition
          .generations()
          .forEach(planned -> kept.put(planned.view(), definition.groupOf(planned).group()));
      target.register(kept);
      records = target.views();
    }
    for (Assignment assignment : assignments) {
      if (!keepers.containsKey(assignment.id()) && !stage.isStopping()) {
        Stage own = stage("writer of the group " + assignment.group().name());
        Keeper keeper =
            new Keeper(
                new Context(
                    upstream.kafka(),
                    upstream.peers(),
                    connections,
                    assignment,
                    own,
                    new GroupWriter(upstream.kafka(), destination, assignment, own, this)));
        keepers.put(assignment.id(), keeper);
        keeper.start(onFailure);
      }
    }
    settled = definition;
    fingerprint = TargetReport.fingerprint(definition);
  }
}
