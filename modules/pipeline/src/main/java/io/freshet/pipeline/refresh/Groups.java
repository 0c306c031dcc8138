package io.freshet.pipeline.refresh;

import io.freshet.core.refresh.Group;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Target;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.log.definition.Definition;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.sink.Assignment;
import io.freshet.pipeline.sink.GroupWriter;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.stage.Servers;
import io.freshet.pipeline.stage.Stage;
import io.freshet.pipeline.views.Renewal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each group of the current definition a {@link Keeper}. A keeper has ended before the one
 * starts that takes over any of its views, so no two write one table.
 */
public final class Groups implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(50);

  private final Servers servers;
  private final Capture capture;
  private final Limits limits;
  private final Consumer<Throwable> onFailure;
  private final Stage stage = new Stage("director of the groups");
  private final Map<Long, Keeper> keepers = new ConcurrentHashMap<>();
  private volatile @Nullable Definition settled;
  private volatile long settledId;
  private volatile List<ViewRecord> records = List.of();

  private final GroupWriter.Director director =
      new GroupWriter.Director() {
        @Override
        public long settledId() {
          return settledId;
        }

        @Override
        public CompletableFuture<?> refill(Set<Long> generations) {
          return capture.redefine(null, Renewal.ofGenerations(generations, "target refill"));
        }
      };

  public Groups(Servers servers, Capture capture, Limits limits, Consumer<Throwable> onFailure) {
    this.servers = servers;
    this.capture = capture;
    this.limits = limits;
    this.onFailure = onFailure;
  }

  /** Starts the first keepers, and throws if the target will not have them. */
  public void start() {
    try {
      settle(capture.definition());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the start was interrupted");
    }
    stage.start(this::attempt, onFailure);
  }

  /** Empty between two keepers, and for a group that has gone. */
  public Optional<Keeper> keeper(long group) {
    return Optional.ofNullable(keepers.get(group));
  }

  public List<Keeper> keepers() {
    return List.copyOf(keepers.values());
  }

  /** The target's records of all views, as of the last change of the definition. */
  public List<ViewRecord> records() {
    return records;
  }

  public List<String> troubles() {
    return Stream.concat(
            stage.trouble().stream(),
            keepers().stream().flatMap(keeper -> keeper.trouble().stream()))
        .distinct()
        .toList();
  }

  /** Waits a moment, in a loop that must not outlast the pipeline. */
  public void pause(Duration time) throws InterruptedException {
    if (!stage.pause(time)) {
      throw Outcomes.stopped();
    }
  }

  /** Returns the current definition, once its keepers run. */
  public Definition awaitSettled() throws InterruptedException {
    while (true) {
      Definition definition = capture.definition();
      if (definition.equals(settled)) {
        return definition;
      }
      pause(POLL);
    }
  }

  /** Drops views that the settled definition does not keep. */
  public synchronized void drop(List<ViewName> views, boolean preserveTables) {
    try (Target target = servers.targets().get()) {
      target.drop(views, preserveTables);
      records = target.views();
    }
  }

  @Override
  public void close() {
    stage.close();
    keepers().stream().map(Keeper::stop).toList().forEach(Stage::close);
  }

  private void attempt() throws InterruptedException {
    Definition definition = capture.definition();
    if (!definition.equals(settled)) {
      settle(definition);
      stage.succeeded();
    }
    stage.pause(POLL);
  }

  private synchronized void settle(Definition definition) throws InterruptedException {
    List<Assignment> assignments =
        definition.groups().stream()
            .map(group -> Assignment.of(definition, group, servers.topics()))
            .toList();
    boolean first = settled == null && keepers.isEmpty();
    List<Keeper> outdated =
        keepers().stream().filter(keeper -> !assignments.contains(keeper.assignment())).toList();
    outdated.forEach(Keeper::stop);
    for (Keeper stopped : outdated) {
      stopped.awaitEnd();
    }
    keepers.values().removeAll(outdated);
    settledId = definition.lastId();
    try (Target target = servers.targets().get()) {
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
        Keeper keeper = new Keeper(servers, capture, limits, assignment, director);
        keepers.put(assignment.id(), keeper);
        keeper.start(onFailure);
      }
    }
    settled = definition;
  }
}
