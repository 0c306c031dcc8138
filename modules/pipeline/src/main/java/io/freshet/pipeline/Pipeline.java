package io.freshet.pipeline;

import io.freshet.core.connector.Connector;
import io.freshet.core.source.Source;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Target;
import io.freshet.log.broker.EmbeddedBroker;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.KafkaFaults;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.sink.SinkWriter;
import io.freshet.pipeline.stage.Stage;
import io.freshet.pipeline.status.Monitor;
import io.freshet.pipeline.views.ViewSet;
import io.freshet.sql.file.ViewsFile;
import io.freshet.topology.streams.Compute;
import java.time.Duration;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Capture, the topology and the sink writer in one process. */
public final class Pipeline implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);
  private static final Duration TRIM_INTERVAL = Duration.ofSeconds(30);

  private final Parts parts;
  private final Monitor monitor;

  private Pipeline(Parts parts, Monitor monitor) {
    this.parts = parts;
    this.monitor = monitor;
  }

  /**
   * Checks all that can be checked, and only then touches the source. If it fails, no slot or
   * publication that it made is left.
   *
   * @param onFailure hears a fault that has stopped part of the pipeline for good
   */
  public static Pipeline start(
      PipelineSettings settings,
      ViewsFile file,
      DataDirectory directory,
      Consumer<Throwable> onFailure) {
    return start(settings, file, directory, onFailure, new Cancellation());
  }

  /** Starts a pipeline, or fails soon after a cancellation. */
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
      Target target =
          parts.add(
              Connector.serving(settings.target()).openTarget(settings.target(), settings.name()));
      ViewSet views = ViewSet.plan(file, source.catalog());
      source.check(views.tables(), settings.prepareSource());
      target.check(views.shapes());

      cancellation.never();
      String address = settings.kafka();
      Cluster cluster =
          new Cluster(
              address != null
                  ? address
                  : parts.add(EmbeddedBroker.start(directory.broker())).address(),
              settings.kafkaProperties());
      Topics topics = new Topics(settings.name(), settings.partitions());
      TopicAdmin admin = parts.add(new TopicAdmin(cluster, topics));
      cancellation.byInterrupt();
      admin.create();

      cancellation.by(source::cancel);
      SinkWriter sink = parts.add(new SinkWriter(target, cluster, topics));
      Capture capture;
      try {
        capture =
            parts.add(
                new Capture(
                    new Capture.Parts(source, views, settings.prepareSource(), cluster, topics),
                    sink::needsRefill));
        cancellation.never();
        String id = capture.definition().pipelineId();
        sink.start(id, onFailure);
        parts.add(
            Compute.start(
                cluster,
                topics,
                directory.state(settings.name(), id),
                directory.instance(),
                fault -> onFailure.accept(KafkaFaults.translate(cluster, fault))));
        cancellation.never();
      } catch (RuntimeException fault) {
        abandon(source, fault);
        throw fault;
      }
      capture.start(onFailure);
      startTrimming(parts, admin, capture, sink, onFailure);
      return new Pipeline(parts, new Monitor(capture, sink, admin));
    } catch (RuntimeException fault) {
      cancellation.end();
      parts.close();
      throw fault;
    }
  }

  public Monitor monitor() {
    return monitor;
  }

  @Override
  public void close() {
    parts.close();
  }

  private static void abandon(Source source, RuntimeException fault) {
    try {
      source.abandon();
    } catch (RuntimeException second) {
      LOG.warn("The new slot and publication could not be removed: {}", second.getMessage());
      fault.addSuppressed(second);
    }
  }

  private static void startTrimming(
      Parts parts,
      TopicAdmin admin,
      Capture capture,
      SinkWriter sink,
      Consumer<Throwable> onFailure) {
    Stage stage = parts.add(new Stage("log trimmer"));
    stage.start(
        () -> {
          if (stage.pause(TRIM_INTERVAL)) {
            Checkpoint checkpoint = sink.state().checkpoint();
            capture.backlog().forgetThrough(checkpoint.position());
            admin.trim(capture.backlog().bookmarkOffset(), checkpoint.offset());
            stage.succeeded();
          }
        },
        onFailure);
  }
}
