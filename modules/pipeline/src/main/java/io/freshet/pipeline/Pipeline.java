package io.freshet.pipeline;

import io.freshet.core.connector.Connector;
import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.log.broker.EmbeddedBroker;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.KafkaFaults;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.lifecycle.Refreshes;
import io.freshet.pipeline.lifecycle.ViewChanges;
import io.freshet.pipeline.logs.Logs;
import io.freshet.pipeline.logs.Registry;
import io.freshet.pipeline.refresh.Groups;
import io.freshet.pipeline.refresh.Limits;
import io.freshet.pipeline.stage.Servers;
import io.freshet.pipeline.status.Monitor;
import io.freshet.pipeline.tail.Tail;
import io.freshet.pipeline.verify.Verifier;
import io.freshet.pipeline.views.ViewSet;
import io.freshet.sql.file.ViewsFile;
import io.freshet.topology.streams.Compute;
import io.freshet.topology.streams.ComputeSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Capture, the topology and the groups' writers in one process. */
public final class Pipeline implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);

  private final Parts parts;
  private final Servers servers;
  private final Capture capture;
  private final Groups groups;
  private final Logs logs;
  private final Monitor monitor;
  private final Refreshes refreshes;
  private final ViewChanges changes;
  private final Verifier verifier;

  private Pipeline(
      Parts parts,
      Servers servers,
      Capture capture,
      Groups groups,
      Logs logs,
      boolean mayAlter,
      Path scratch) {
    this.parts = parts;
    this.servers = servers;
    this.capture = capture;
    this.groups = groups;
    this.logs = logs;
    this.monitor = new Monitor(capture, groups, servers.admin());
    this.refreshes = new Refreshes(capture, groups, monitor);
    this.changes = new ViewChanges(servers, capture, groups, monitor, mayAlter);
    this.verifier =
        new Verifier(
            new Verifier.Parts(servers, capture, groups, logs, monitor, refreshes), scratch);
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
      ViewsFile file,
      DataDirectory directory,
      Consumer<Throwable> onFailure,
      Cancellation cancellation) {
    Parts parts = new Parts();
    try {
      cancellation.byInterrupt();
      Source source =
          parts.add(
              Connector.serving(settings.source()).openSource(settings.source(), settings.name()));
      source.guard();
      Connector connector = Connector.serving(settings.target());
      Supplier<Target> targets = () -> connector.openTarget(settings.target(), settings.name());
      ViewSet views = ViewSet.plan(file, source.catalog());
      String target;
      try (Target checked = targets.get()) {
        views.check(source, checked, settings.prepareSource());
        target = checked.label();
      }
      views.warnings().forEach(warning -> LOG.warn("{}", warning));

      cancellation.never();
      String address = settings.kafka();
      Cluster cluster =
          new Cluster(
              address != null
                  ? address
                  : parts.add(EmbeddedBroker.start(directory.broker())).address(),
              settings.kafkaProperties());
      Topics topics = new Topics(settings.name(), settings.partitions());
      Servers servers =
          new Servers(source, targets, cluster, topics, parts.add(new TopicAdmin(cluster, topics)));
      cancellation.byInterrupt();
      servers.admin().create();
      Registry registry = new Registry(servers, directory.instance());

      cancellation.by(source::cancel);
      FirstStart firstStart = parts.add(new FirstStart(source));
      Capture capture = parts.add(new Capture(servers, views, settings.prepareSource()));
      cancellation.never();
      Consumer<Throwable> failures =
          fault -> {
            firstStart.failed();
            onFailure.accept(fault);
          };
      PipelineSettings.Bounds bounds = settings.bounds();
      Groups groups =
          parts.add(
              new Groups(
                  servers,
                  capture,
                  Limits.of(bounds.refreshes(), bounds.refreshTimeout()),
                  failures));
      Path state =
          directory.state(
              settings.name(), capture.definition().pipelineId(), registry.ranElsewhere());
      registry.save(registry.readers());
      parts.add(
          Compute.start(
              cluster,
              topics,
              new ComputeSettings(state, directory.instance(), 0, 384 << 20),
              fault -> failures.accept(KafkaFaults.translate(cluster, fault))));
      groups.start();
      Logs logs =
          parts.add(new Logs(servers, registry, capture, groups, target, bounds.logBytes()));
      Path scratch = directory.scratch();
      cancellation.never();
      firstStart.started(groups);
      capture.start(failures);
      logs.start(failures);
      return new Pipeline(parts, servers, capture, groups, logs, settings.prepareSource(), scratch);
    } catch (RuntimeException fault) {
      cancellation.end();
      parts.close();
      throw fault;
    }
  }

  public Monitor monitor() {
    return monitor;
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
    monitor.awaitFilled(List.of(view));
    return Tail.open(servers, capture, groups, logs, view);
  }

  @Override
  public void close() {
    parts.close();
  }
}
