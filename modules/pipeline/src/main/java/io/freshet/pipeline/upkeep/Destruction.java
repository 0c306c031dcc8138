package io.freshet.pipeline.upkeep;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.log.broker.EmbeddedBroker;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.DataDirectory;
import io.freshet.pipeline.Parts;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.peers.Role;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Removes what a stopped pipeline has left. No step needs an earlier one to have worked, and each
 * does nothing the second time, so it may be run again after a fault.
 */
public final class Destruction {
  private static final long POLL_MILLIS = 50;
  private static final int MOST_POLLS = 200;

  /** What was removed, and the faults that left something behind. */
  public record Result(List<String> removed, List<FreshetException> faults) {}

  private interface Removal {
    void run() throws InterruptedException;
  }

  private final PipelineSettings settings;
  private final Topics topics;
  private final List<String> removed = new ArrayList<>();
  private final List<FreshetException> faults = new ArrayList<>();

  private Destruction(PipelineSettings settings) {
    this.settings = settings;
    this.topics = new Topics(settings.name(), settings.partitions());
  }

  /**
   * Removes the slot first, since it is what harms a source.
   *
   * @throws FreshetException having changed nothing, if the data directory or the slot is in use
   */
  public static Result of(PipelineSettings settings) throws InterruptedException {
    Destruction destruction = new Destruction(settings);
    destruction.removeAll();
    return new Result(List.copyOf(destruction.removed), List.copyOf(destruction.faults));
  }

  private void removeAll() throws InterruptedException {
    try (Parts parts = new Parts()) {
      List<DataDirectory> local = new ArrayList<>();
      if (DataDirectory.wasOpened(settings.dataDirectory())) {
        attempt(() -> local.add(parts.add(DataDirectory.open(settings.dataDirectory()))));
      }
      attempt(this::inSource);
      Optional<Cluster> kafka = settings.kafka().cluster();
      if (kafka.isPresent()) {
        attempt(() -> inKafka(kafka.get(), "Kafka at " + kafka.get()));
      }
      for (DataDirectory directory : local) {
        attempt(() -> inDirectory(directory));
      }
      for (DatabaseUrl target : settings.targets()) {
        attempt(() -> inTarget(target));
      }
    }
  }

  private void attempt(Removal removal) throws InterruptedException {
    try {
      removal.run();
    } catch (FreshetException fault) {
      if (fault.code() == ErrorCode.DATA_DIRECTORY_IN_USE) {
        throw new FreshetException(
            fault.code(),
            fault.getMessage(),
            "Stop it, and run `freshet destroy --yes` again.",
            fault);
      } else if (fault.code() == ErrorCode.SLOT_IN_USE) {
        throw fault; // The topics and the target's records may be that pipeline's too.
      }
      faults.add(fault);
    }
  }

  private void inSource() {
    try (Source source =
        Connector.serving(settings.source()).openSource(settings.source(), settings.name())) {
      removed.addAll(source.destroy());
    }
  }

  /** Topics that outlasted their group would stop a later start, so they go first. */
  private void inKafka(Cluster cluster, String place) throws InterruptedException {
    try (TopicAdmin admin = new TopicAdmin(cluster)) {
      Set<String> names = admin.existing(topics);
      if (!names.isEmpty()) {
        admin.delete(names);
        removed.add("the topics " + String.join(", ", names) + " of " + place);
      }
      // The brokers hear of it a moment later, and a start must not find the old topics.
      for (int poll = 0; poll < MOST_POLLS && !admin.existing(topics).isEmpty(); poll++) {
        Thread.sleep(POLL_MILLIS);
      }
      Set<String> groups =
          new TreeSet<>(
              Set.of(
                  topics.application(),
                  topics.writer(Role.CAPTURE.label()),
                  topics.writer(Role.SINK.label())));
      names.forEach(
          name ->
              topics
                  .incarnationOf(name)
                  .ifPresent(
                      last ->
                          IntStream.rangeClosed(0, last)
                              .forEach(
                                  each ->
                                      groups.add(
                                          new Topics(settings.name(), each, topics.layout())
                                              .application()))));
      for (String group : groups) {
        if (admin.deleteGroup(group)) {
          removed.add("the consumer group " + group + " of " + place);
        }
      }
    }
  }

  private void inDirectory(DataDirectory directory) throws InterruptedException {
    if (directory.deleteState(settings.name())) {
      removed.add("the state of " + settings.name() + " in " + settings.dataDirectory());
    }
    if (Files.isDirectory(directory.broker())) {
      boolean formatted = EmbeddedBroker.isFormatted(directory.broker());
      if (!directory.deleteBrokerIfOnly(topics::owns) && formatted) {
        try (EmbeddedBroker shared = EmbeddedBroker.start(directory.broker())) {
          inKafka(new Cluster(shared.address(), Map.of()), "the embedded broker");
        }
      } else if (formatted) {
        removed.add("the embedded broker in " + directory.broker() + ", with its topics");
      }
    }
    directory.deleteIfUnused();
  }

  private void inTarget(DatabaseUrl url) {
    try (Target target = Connector.serving(url).openTarget(url, settings.name())) {
      boolean known = !target.checkpoints().isEmpty();
      target.destroy();
      if (known) {
        removed.add("the checkpoints in the target " + target.label());
      }
    }
  }
}
