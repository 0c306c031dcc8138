package io.freshet.pipeline.roles;

import io.freshet.core.source.Position;
import io.freshet.log.definition.Definition;
import io.freshet.pipeline.Parts;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.capture.Origin;
import io.freshet.pipeline.capture.Sentry;
import io.freshet.pipeline.lifecycle.Refreshes;
import io.freshet.pipeline.lifecycle.ViewChanges;
import io.freshet.pipeline.logs.Logs;
import io.freshet.pipeline.observe.Observer;
import io.freshet.pipeline.peers.CaptureDesk;
import io.freshet.pipeline.peers.Member;
import io.freshet.pipeline.peers.Order;
import io.freshet.pipeline.peers.Peers;
import io.freshet.pipeline.results.Results;
import io.freshet.pipeline.stage.Destination;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.status.Monitor;
import io.freshet.pipeline.status.Sinks;
import io.freshet.pipeline.tail.Tail;
import io.freshet.pipeline.verify.Verifier;
import io.freshet.pipeline.views.Renewal;
import io.freshet.pipeline.views.ViewSet;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The capture role: it reads the source, keeps the logs, and carries out the commands. */
public final class Lead implements CaptureDesk, AutoCloseable {
  private final Parts parts;
  private final Kafka kafka;
  private final Capture capture;
  private final Results results;
  private final Sinks sinks;
  private final Logs logs;
  private final Monitor monitor;
  private final Observer observer;
  private final Refreshes refreshes;
  private final ViewChanges changes;
  private final Verifier verifier;

  /** What the role works with, besides the source. */
  public record Surroundings(
      List<Destination> targets,
      Peers peers,
      PipelineSettings.Bounds bounds,
      Path scratch,
      Supplier<Optional<String>> hindrance) {}

  private Lead(
      Parts parts, Origin origin, ViewSet views, Surroundings with, Consumer<Throwable> onFailure) {
    this.parts = parts;
    kafka = origin.kafka();
    parts.add(origin.source()::standDown);
    capture = parts.add(new Capture(origin, views));
    results =
        parts.add(
            new Results(
                origin, capture, with.bounds().refreshes(), with.bounds().refreshTimeout()));
    Sentry sentry =
        parts.add(
            new Sentry(
                origin,
                capture,
                () ->
                    with.peers().members().stream()
                        .map(Member::loss)
                        .filter(Objects::nonNull)
                        .toList()));
    sinks = parts.add(new Sinks(with.peers(), capture, with.targets()));
    logs = parts.add(new Logs(kafka, capture, results, sinks, with.bounds().logBytes()));
    monitor = new Monitor(kafka, capture, sentry, sinks, with.peers());
    observer = parts.add(new Observer(capture, sinks, monitor));
    refreshes = new Refreshes(capture, sinks, monitor);
    changes = new ViewChanges(origin, capture, sinks, monitor);
    verifier = new Verifier(kafka, capture, sinks, logs, monitor, refreshes, with.scratch());
    capture.start(() -> sinks.followers(capture.definition()).max(), onFailure);
    results.start(onFailure);
    sentry.start(onFailure);
    logs.start(onFailure);
    observer.start(onFailure);
  }

  /** Prepares the source, writes the definition, and starts streaming. */
  public static Lead start(
      Origin origin, ViewSet views, Surroundings with, Consumer<Throwable> onFailure) {
    Parts parts = new Parts();
    try {
      return new Lead(parts, origin, views, with, onFailure);
    } catch (RuntimeException fault) {
      parts.close();
      throw fault;
    }
  }

  public Definition definition() {
    return capture.definition();
  }

  public Monitor monitor() {
    return monitor;
  }

  public Observer observer() {
    return observer;
  }

  public Refreshes refreshes() {
    return refreshes;
  }

  public ViewChanges changes() {
    return changes;
  }

  public Verifier verifier() {
    return verifier;
  }

  public Logs logs() {
    return logs;
  }

  /** Starts reading a view's deltas, once it is filled. The caller closes that. */
  public Tail tail(String view) throws InterruptedException {
    monitor.awaitFilledSomewhere(List.of(view));
    return Tail.open(kafka, capture, sinks, logs, view);
  }

  @Override
  public Report report() {
    return new Report(
        capture.definition().pipelineId(), capture.lastChanges(), results.lastFrames());
  }

  @Override
  public @Nullable Position mark(long group) {
    return capture.markFor(group, true).orElse(null);
  }

  @Override
  public void refill(String pipelineId, Set<Long> generations) throws InterruptedException {
    if (capture.definition().pipelineId().equals(pipelineId)) {
      Outcomes.await(capture.redefine(null, Renewal.ofGenerations(generations, "target refill")));
    }
  }

  @Override
  public @Nullable Long produce(Order order) throws InterruptedException {
    return results.produce(order);
  }

  @Override
  public void close() {
    parts.close();
  }
}
