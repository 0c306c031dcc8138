package io.freshet.pipeline;

import static java.util.Objects.requireNonNull;

import io.freshet.core.connector.Connector;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.Source;
import io.freshet.log.broker.EmbeddedBroker;
import io.freshet.log.call.Seat;
import io.freshet.log.definition.Definition;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.TopicSettings;
import io.freshet.log.topic.TopicSpec;
import io.freshet.pipeline.disk.BrokerKeeper;
import io.freshet.pipeline.peers.Definitions;
import io.freshet.pipeline.peers.Peers;
import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.refresh.Sink;
import io.freshet.pipeline.refresh.Upstream;
import io.freshet.pipeline.roles.Cast;
import io.freshet.pipeline.roles.Computing;
import io.freshet.pipeline.roles.Intent;
import io.freshet.pipeline.roles.Lead;
import io.freshet.pipeline.roles.Tenure;
import io.freshet.pipeline.stage.Destination;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.views.ViewsText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One process's part in a pipeline: any of capture, a share of the topology, and the sink. */
public final class Pipeline implements AutoCloseable {
  private final PipelineSettings settings;
  private final DataDirectory directory;
  private final Parts parts = new Parts();
  private final Cast cast;
  private volatile Peers peers;
  private volatile @Nullable FirstStart firstStart;
  private Supplier<Optional<String>> hindrance = Optional::empty;

  private Pipeline(PipelineSettings settings, DataDirectory directory) {
    this.settings = settings;
    this.directory = directory;
    this.cast = new Cast(settings.roles());
    this.peers = new Peers(cast);
  }

  /**
   * Checks all that can be checked, and only then touches the source. If it fails before any view
   * has had an epoch, no slot or publication that it made is left.
   *
   * @param onFailure hears a fault that has stopped part of the pipeline for good
   * @param cancellation makes the start fail soon
   */
  public static Pipeline start(
      PipelineSettings settings,
      ViewsText file,
      DataDirectory directory,
      Consumer<Throwable> onFailure,
      Cancellation cancellation) {
    Pipeline pipeline = new Pipeline(settings, directory);
    try {
      pipeline.assemble(file, fault -> pipeline.fail(fault, onFailure), cancellation);
      return pipeline;
    } catch (InterruptedException | RuntimeException fault) {
      cancellation.end();
      pipeline.close();
      throw fault instanceof RuntimeException unchecked
          ? unchecked
          : new CancellationException("the start was interrupted");
    }
  }

  /** What carries out the commands, while this process has the capture role. */
  public Optional<Lead> lead() {
    return cast.lead();
  }

  public PipelineSettings settings() {
    return settings;
  }

  public Peers peers() {
    return peers;
  }

  @Override
  public void close() {
    parts.close();
  }

  private void assemble(ViewsText file, Consumer<Throwable> onFailure, Cancellation cancellation)
      throws InterruptedException {
    cancellation.byInterrupt();
    List<Destination> targets = Destination.of(settings.targets(), settings.name());
    // A broker that has data starts while the views are planned. A new one waits for the checks.
    boolean resuming = isAlone() && EmbeddedBroker.isFormatted(directory.broker());
    Supplier<Cluster> broker =
        resuming ? startBroker(onFailure) : () -> startBroker(onFailure).get();
    Source source = null;
    Intent intent = null;
    if (settings.roles().contains(Role.CAPTURE)) {
      source =
          parts.add(
              Connector.serving(settings.source())
                  .openSource(settings.source(), settings.name(), settings.capture()));
      source.guard();
      intent = new Intent(settings, file, source, targets, !isAlone() || resuming);
    } else if (settings.roles().contains(Role.SINK)) {
      Destination.checkEach(targets, target -> target.check(List.of()));
    }

    cancellation.never();
    Cluster cluster = settings.kafka().cluster().orElseGet(broker);
    Kafka kafka = new Kafka(cluster, parts.add(new TopicAdmin(cluster)), settings.name());
    cancellation.byInterrupt();
    if (intent != null) {
      intent.compareWith(kafka::storedDefinition);
    }
    kafka.admin().provision().create(TopicSpec.shared(kafka.shared()));
    if (source != null) {
      firstStart = parts.add(new FirstStart(source));
    }
    if (!isAlone()) {
      peers = parts.add(new Peers(cast, kafka, directory.instance()));
      cast.follow(parts.add(new Definitions(kafka)), onFailure);
    }
    List<Tenure<?>> tenures = castRoles(kafka, intent, targets);
    peers.start(onFailure);
    tenures.forEach(tenure -> tenure.claim(onFailure));
    for (Tenure<?> tenure : tenures) {
      tenure.awaitDecision();
    }

    if (settings.roles().contains(Role.COMPUTE)) {
      Optional<Definition> resumed = intent == null ? Optional.empty() : intent.resumed();
      cast.compute(
          parts.add(
              new Computing(kafka, () -> cast.definition().or(() -> resumed), directory, settings)),
          onFailure);
    }
    cancellation.by(source == null ? () -> {} : source::cancel);
    tenures.forEach(tenure -> tenure.start(onFailure));
    cancellation.never();

    if (source != null) {
      requireNonNull(firstStart).end();
      parts.add(source::cancel);
    }
  }

  /** Does not wait. The result does, and no interrupt breaks that off. */
  private Supplier<Cluster> startBroker(Consumer<Throwable> onFailure) {
    Future<BrokerKeeper> starting =
        Outcomes.inBackground(
            "freshet-broker", () -> new BrokerKeeper(directory.broker(), onFailure));
    parts.add(
        () -> {
          try {
            Outcomes.awaitAnyway(starting).close();
          } catch (FreshetException neverStarted) {
            // Whoever needed it has heard why.
          }
        });
    return () -> {
      BrokerKeeper broker = Outcomes.awaitAnyway(starting);
      hindrance = broker::trouble;
      return new Cluster(
          broker.address(), Map.of(), new TopicSettings(1, settings.kafka().topicProperties()));
    };
  }

  private List<Tenure<?>> castRoles(
      Kafka kafka, @Nullable Intent intent, List<Destination> targets) {
    List<Tenure<?>> tenures = new ArrayList<>();
    if (intent != null) {
      Lead.Surroundings with =
          new Lead.Surroundings(targets, peers, settings.bounds(), directory.scratch(), hindrance);
      tenures.add(
          cast.capture(
              parts.add(
                  new Tenure<>(
                      Role.CAPTURE,
                      seat(kafka, Role.CAPTURE),
                      (hasRole, onFailure) ->
                          intent.lead(kafka, cast.definition(), hasRole, with, onFailure)))));
    }
    if (settings.roles().contains(Role.SINK)) {
      tenures.add(
          cast.sink(
              parts.add(
                  new Tenure<>(
                      Role.SINK,
                      seat(kafka, Role.SINK),
                      (hasRole, onFailure) ->
                          Sink.start(
                              new Upstream(
                                  kafka, peers, cast::definition, hasRole, cast::noteShown),
                              targets,
                              settings.bounds().sinkBytes(),
                              onFailure)))));
    }
    return tenures;
  }

  private @Nullable Seat seat(Kafka kafka, Role role) {
    return isAlone()
        ? null
        : new Seat(kafka.cluster(), kafka.shared(), role.label(), directory.instance());
  }

  private boolean isAlone() {
    return settings.kafka().address() == null;
  }

  private void fail(Throwable fault, Consumer<Throwable> onFailure) {
    if (firstStart != null && isOfUseToNobody()) {
      firstStart.giveUp();
    }
    onFailure.accept(fault);
  }

  /**
   * Whether no other process takes part, and no target shows a view. The reports' records tell of
   * the time before the writers started, and the cast of the time since.
   */
  private boolean isOfUseToNobody() {
    boolean shownBefore =
        peers.targets().stream()
            .flatMap(target -> target.records().stream())
            .anyMatch(view -> view.epoch() > 0);
    return peers.members().size() == 1 && !shownBefore && cast.hasShownNothing();
  }
}
