package io.freshet.log.topic;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.log.definition.PlannedGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/** Creates and trims a pipeline's topics. */
public final class TopicAdmin implements AutoCloseable {
  /** Trimming frees whole segments, and a broker that crashed reads the last one again. */
  public static final int SEGMENT_BYTES = 64 << 20;

  private static final int FIRST_CONTACT_MILLIS = 10_000;

  private final Cluster cluster;
  private final Topics topics;
  private final Admin admin;

  public TopicAdmin(Cluster cluster, Topics topics) {
    this.cluster = cluster;
    this.topics = topics;
    Map<String, Object> settings =
        cluster.clientSettings(Map.of(AdminClientConfig.RETRY_BACKOFF_MS_CONFIG, 20), Map.of());
    this.admin = KafkaFaults.calling(cluster, () -> Admin.create(settings));
  }

  /** Creates the topics that are missing. They lose nothing by age or size, only by trimming. */
  public void create() {
    Map<String, Integer> wanted = new TreeMap<>(Map.of(topics.changes(), 1, topics.resume(), 1));
    if (topics.partitions() > 1) {
      wanted.put(topics.exchange(), topics.partitions());
    }
    wanted.put(topics.definitions(), 1);
    wanted.put(topics.readers(), 1);
    wanted.put(topics.deltas(PlannedGroup.DEFAULT_ID), 1);
    Set<String> existing = existing();
    create(wanted, existing);
    if (topologyOffset().isEmpty()) {
      commitFirstOffsets();
    }
  }

  /** Throws what {@link #create} would throw as things stand. Changes nothing. */
  public void check() {
    Set<String> existing = existing();
    if (!existing.contains(topics.changes())) {
      NewTopic first = new NewTopic(topics.changes(), Optional.of(1), Optional.empty());
      CreateTopicsOptions onlyAsk = new CreateTopicsOptions().validateOnly(true);
      KafkaFaults.calling(cluster, () -> admin.createTopics(List.of(first), onlyAsk).all().get());
    } else if (topologyOffset().isEmpty()) {
      requireNoChanges();
    }
  }

  /** Creates the logs that these groups lack. */
  public void createLogs(List<PlannedGroup> groups) {
    Map<String, Integer> wanted = new TreeMap<>();
    groups.forEach(group -> wanted.put(topics.log(group), 1));
    create(wanted, existing());
  }

  /** The names of the pipeline's topics. */
  public Set<String> existing() {
    ListTopicsOptions quickly = new ListTopicsOptions().timeoutMs(FIRST_CONTACT_MILLIS);
    return KafkaFaults.calling(cluster, () -> admin.listTopics(quickly).names().get()).stream()
        .filter(topics::owns)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  public void delete(Collection<String> names) {
    KafkaFaults.calling(cluster, () -> admin.deleteTopics(names).all().get());
  }

  /** Deletes the topology's consumer group, and says whether there was one. */
  public boolean deleteGroup() {
    String group = topics.application();
    return KafkaFaults.calling(
        cluster,
        () -> {
          try {
            // A static member stays until its session ends, long after its process.
            if (!admin.describeConsumerGroups(List.of(group)).all().get().values().stream()
                .allMatch(found -> found.members().isEmpty())) {
              admin
                  .removeMembersFromConsumerGroup(
                      group, new RemoveMembersFromConsumerGroupOptions())
                  .all()
                  .get();
            }
            admin.deleteConsumerGroups(List.of(group)).all().get();
            return true;
          } catch (ExecutionException e) {
            if (e.getCause() instanceof GroupIdNotFoundException) {
              return false;
            }
            throw e;
          }
        });
  }

  /** What these topics of one partition hold. */
  public Map<String, Extent> extents(Collection<String> names) {
    return KafkaFaults.calling(cluster, () -> Extent.of(admin, names));
  }

  private void create(Map<String, Integer> wanted, Set<String> existing) {
    wanted.keySet().removeAll(existing);
    Map<String, String> settings =
        Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_DELETE,
            TopicConfig.RETENTION_MS_CONFIG,
            "-1",
            TopicConfig.RETENTION_BYTES_CONFIG,
            "-1",
            TopicConfig.SEGMENT_BYTES_CONFIG,
            String.valueOf(SEGMENT_BYTES));
    List<NewTopic> missing = new ArrayList<>();
    wanted.forEach(
        (name, partitions) ->
            missing.add(
                new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings)));
    if (!missing.isEmpty()) {
      KafkaFaults.calling(cluster, () -> admin.createTopics(missing).all().get());
    }
  }

  /**
   * Sets a new pipeline's topology at the start of its inputs. It never resets an offset by itself,
   * since that would hide a gap.
   */
  private void commitFirstOffsets() {
    requireNoChanges();
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    Stream.of(topics.changes(), topics.resume())
        .forEach(topic -> offsets.put(new TopicPartition(topic, 0), new OffsetAndMetadata(0)));
    KafkaFaults.calling(
        cluster, () -> admin.alterConsumerGroupOffsets(topics.application(), offsets).all().get());
  }

  private void requireNoChanges() {
    try (FrameReader changes = new FrameReader(cluster, topics.changes())) {
      if (changes.endOffset() > 0) {
        throw new FreshetException(
            ErrorCode.KAFKA_FAILED,
            "Kafka no longer has the offsets of the group " + topics.application(),
            "They expire while Freshet is stopped: raise the brokers' offsets.retention.minutes. Then run `freshet destroy --yes` and start again, which reloads the views.");
      }
    }
  }

  /** The offset up to which the topology has read the changes topic; empty if Kafka has none. */
  public OptionalLong topologyOffset() {
    OffsetAndMetadata offset = topologyOffsets().get(new TopicPartition(topics.changes(), 0));
    return offset == null ? OptionalLong.empty() : OptionalLong.of(offset.offset());
  }

  /**
   * Deletes what every reader has read.
   *
   * @param bookmarkOffset where capture's last frame starts, which it needs at its next start
   * @param others for further topics, the offset before which nothing is needed
   */
  public void trim(long bookmarkOffset, Map<String, Long> others) {
    Map<TopicPartition, RecordsToDelete> before = new HashMap<>();
    topologyOffsets()
        .forEach(
            (partition, read) -> {
              long limit =
                  partition.topic().equals(topics.changes()) ? bookmarkOffset : Long.MAX_VALUE;
              before.put(partition, RecordsToDelete.beforeOffset(Math.min(read.offset(), limit)));
            });
    others.forEach(
        (topic, offset) ->
            before.put(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)));
    KafkaFaults.calling(cluster, () -> admin.deleteRecords(before).all().get());
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  private Map<TopicPartition, OffsetAndMetadata> topologyOffsets() {
    return KafkaFaults.calling(
        cluster,
        () ->
            admin
                .listConsumerGroupOffsets(topics.application())
                .partitionsToOffsetAndMetadata()
                .get());
  }
}
