package io.freshet.log.topic;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** The consumer group of one incarnation's topology. */
public final class TopologyGroup {
  private static final long POLL_MILLIS = 50;
  private static final int MOST_TRIES = 200;

  private final Cluster cluster;
  private final Admin admin;
  private final Topics topics;

  TopologyGroup(Cluster cluster, Admin admin, Topics topics) {
    this.cluster = cluster;
    this.admin = admin;
    this.topics = topics;
  }

  /**
   * Sets a new topology at the start of its inputs. It never resets an offset by itself, since that
   * would hide a gap.
   */
  public void begin() {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    Stream.of(topics.changes(), topics.resume())
        .forEach(topic -> offsets.put(new TopicPartition(topic, 0), new OffsetAndMetadata(0)));
    KafkaFaults.calling(
        cluster,
        () -> {
          for (int tries = 1; ; tries++) {
            try {
              return admin.alterConsumerGroupOffsets(topics.application(), offsets).all().get();
            } catch (ExecutionException e) {
              // The group's coordinator may hear of a new topic later than other brokers.
              if (!(e.getCause() instanceof UnknownTopicOrPartitionException)
                  || tries == MOST_TRIES) {
                throw e;
              }
              Thread.sleep(POLL_MILLIS);
            }
          }
        });
  }

  /** The offset up to which it has read the changes topic; empty if Kafka has none. */
  public OptionalLong offset() {
    OffsetAndMetadata offset = offsets().get(new TopicPartition(topics.changes(), 0));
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
    offsets()
        .forEach(
            (partition, read) -> {
              long limit =
                  partition.topic().equals(topics.changes()) ? bookmarkOffset : Long.MAX_VALUE;
              if (!topics.supersedes(partition.topic())) {
                before.put(partition, RecordsToDelete.beforeOffset(Math.min(read.offset(), limit)));
              }
            });
    others.forEach(
        (topic, offset) ->
            before.put(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)));
    KafkaFaults.calling(cluster, () -> admin.deleteRecords(before).all().get());
  }

  private Map<TopicPartition, OffsetAndMetadata> offsets() {
    return KafkaFaults.calling(
        cluster,
        () ->
            admin
                .listConsumerGroupOffsets(topics.application())
                .partitionsToOffsetAndMetadata()
                .get());
  }
}
