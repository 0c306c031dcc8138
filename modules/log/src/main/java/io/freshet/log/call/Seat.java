package io.freshet.log.call;

import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.KafkaFaults;
import io.freshet.log.topic.Topics;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * A claim to a role that one process at a time may have. The claimants form a consumer group on a
 * topic of one partition, and whoever is given that partition has the role. This only keeps them
 * out of each other's way: what they write is fenced where it is written.
 *
 * <p>One thread calls {@link #renew} all the time, and any may ask.
 */
public final class Seat implements AutoCloseable {
  private static final int SESSION_MILLIS = 8_000;
  private static final int HEARTBEAT_MILLIS = 1_000;

  /** A process that has stood still for this long may have been given up on. */
  private static final Duration DOUBT = Duration.ofMillis(SESSION_MILLIS - 2 * HEARTBEAT_MILLIS);

  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration GOODBYE = Duration.ofSeconds(2);

  private final Cluster cluster;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private volatile boolean assigned;
  private volatile boolean decided;
  private volatile long renewedNanos = System.nanoTime();

  /** Claims a role. A restart with the same instance gets its own place back at once. */
  public Seat(Cluster cluster, Topics topics, String role, String instance) {
    this.cluster = cluster;
    Map<String, Object> settings =
        cluster.clientSettings(
            Map.of(
                ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
                SESSION_MILLIS,
                ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
                HEARTBEAT_MILLIS,
                ConsumerConfig.RETRY_BACKOFF_MS_CONFIG,
                100),
            Map.of(
                ConsumerConfig.GROUP_ID_CONFIG,
                topics.writer(role),
                ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
                instance,
                ConsumerConfig.GROUP_PROTOCOL_CONFIG,
                "classic",
                ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
                List.of(CooperativeStickyAssignor.class),
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                false,
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "latest",
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false));
    this.consumer = cluster.openConsumer(settings);
    consumer.subscribe(
        List.of(topics.calls()),
        new ConsumerRebalanceListener() {
          @Override
          public void onPartitionsAssigned(Collection<TopicPartition> added) {
            consumer.pause(added);
            assigned = !consumer.assignment().isEmpty();
            decided = true;
          }

          @Override
          public void onPartitionsRevoked(Collection<TopicPartition> taken) {
            assigned &= taken.isEmpty();
          }
        });
  }

  public boolean isHeld() {
    return assigned && !hasStoodStill();
  }

  /** Whether the group has said who has the role. */
  public boolean isDecided() {
    return decided;
  }

  /** Takes part in the group for a moment. */
  public void renew() {
    KafkaFaults.calling(cluster, () -> consumer.poll(POLL));
    if (hasStoodStill()) {
      assigned = false;
      consumer.enforceRebalance("the process stood still");
    }
    renewedNanos = System.nanoTime();
  }

  /** Lets the next claimant have the role at once. */
  @Override
  public void close() {
    assigned = false;
    consumer.close(
        CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
            .withTimeout(GOODBYE));
  }

  private boolean hasStoodStill() {
    return System.nanoTime() - renewedNanos > DOUBT.toNanos();
  }
}
