package io.freshet.pipeline.roles;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.topic.KafkaFaults;
import io.freshet.pipeline.DataDirectory;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.capture.Loss;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.stage.Stage;
import io.freshet.topology.streams.Compute;
import io.freshet.topology.streams.ComputeSettings;
import io.freshet.topology.streams.ComputeStatus;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs this process's share of the topology, and starts it again after a fault or in new topics.
 */
public final class Computing implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration MEASURING = Duration.ofSeconds(5);
  private static final Duration RAREST_MEASURING = Duration.ofMinutes(1);

  /** Between those two, measuring takes one part in so many of the time. */
  private static final int MEASURING_SHARE = 200;

  private static final Duration WATCH = Duration.ofMillis(250);

  private final Kafka kafka;
  private final Supplier<Optional<Definition>> definitions;
  private final DataDirectory directory;
  private final PipelineSettings settings;
  private final Stage stage = new Stage("topology");
  private volatile @Nullable Compute running;
  private volatile @Nullable Loss loss;
  private volatile Map<Long, Long> stateBytes = Map.of();
  private long nextMeasureNanos = System.nanoTime();

  public Computing(
      Kafka kafka,
      Supplier<Optional<Definition>> definitions,
      DataDirectory directory,
      PipelineSettings settings) {
    this.kafka = kafka;
    this.definitions = definitions;
    this.directory = directory;
    this.settings = settings;
  }

  public void start(Consumer<Throwable> onFailure) {
    stage.start(this::attempt, onFailure);
  }

  public Optional<ComputeStatus> status() {
    return Optional.ofNullable(running).map(Compute::status);
  }

  /** By the id of a table or a generation, as it was last measured. */
  public Map<Long, Long> stateBytes() {
    return stateBytes;
  }

  /** What the topology has found missing, which capture must mend. */
  public Optional<Loss> loss() {
    return Optional.ofNullable(loss);
  }

  public Optional<String> trouble() {
    return stage.trouble();
  }

  @Override
  public void close() throws InterruptedException {
    stage.stop();
    stage.join(Duration.ofSeconds(30));
  }

  private void attempt() throws InterruptedException {
    Definition definition = definitions.get().orElse(null);
    Loss known = loss;
    if (definition == null || (known != null && known.incarnation() == definition.incarnation())) {
      stage.pause(POLL);
      return;
    }
    loss = null;
    if (!kafka.admin().lost(definition.topicIds()).isEmpty()) {
      throw new RetriableException(
          ErrorCode.GAP,
          "Kafka lacks one of the pipeline's topics",
          "Capture starts the pipeline anew.",
          null);
    }
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    run(definition, failure);
    if (failure.isDone()) {
      FreshetException fault = KafkaFaults.translate(kafka.cluster(), failure.join());
      if (fault.code() == ErrorCode.GAP) {
        loss = new Loss(definition.incarnation(), fault.getMessage());
      }
      // A producer is also fenced when its transaction times out, or its tasks have moved.
      throw loss != null || fault.code() == ErrorCode.FENCED ? RetriableException.of(fault) : fault;
    }
  }

  private void run(Definition definition, CompletableFuture<Throwable> failure)
      throws InterruptedException {

    ComputeSettings local =
        new ComputeSettings(
            directory.state(settings.name(), definition.pipelineId()),
            directory.instance(),
            settings.standbys(),
            settings.bounds().computeBytes());

    try (Compute compute =
        Compute.start(kafka.cluster(), kafka.topics(definition), local, failure::complete)) {
      running = compute;
      while (!failure.isDone() && isCurrent(definition) && stage.pause(WATCH)) {
        if (compute.status().isRunning()) {
          stage.succeeded();
          measure(compute);
        }
      }
    } finally {
      running = null;
      stateBytes = Map.of();
    }
  }

  private void measure(Compute compute) {
    long began = System.nanoTime();
    Definition now = began - nextMeasureNanos < 0 ? null : definitions.get().orElse(null);
    if (now != null) {
      stateBytes =
          compute.stateBytes(
              Stream.concat(
                      now.tables().stream().map(MirroredTable::id),
                      now.fastGenerations().stream().map(PlannedGeneration::id))
                  .toList());
      nextMeasureNanos =
          began
              + Math.max(
                  MEASURING.toNanos(),
                  Math.min(
                      RAREST_MEASURING.toNanos(), MEASURING_SHARE * (System.nanoTime() - began)));
    }
  }

  private boolean isCurrent(Definition started) {
    return definitions
        .get()
        .map(
            now ->
                now.pipelineId().equals(started.pipelineId())
                    && now.layout().equals(started.layout()))
        .orElse(true);
  }
}
