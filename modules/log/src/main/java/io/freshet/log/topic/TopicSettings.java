package io.freshet.log.topic;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * How the user wants the topics made.
 *
 * @param replicas null for three, or as many as there are brokers
 * @param properties for every topic; those that decide what a topic keeps stay Freshet's
 */
public record TopicSettings(@Nullable Integer replicas, Map<String, String> properties) {
  public static final TopicSettings DEFAULT = new TopicSettings(null, Map.of());

  /** The properties that a user may not set. */
  public static final Set<String> RESERVED =
      Set.of(
          TopicConfig.CLEANUP_POLICY_CONFIG,
          TopicConfig.RETENTION_MS_CONFIG,
          TopicConfig.RETENTION_BYTES_CONFIG,
          TopicConfig.DELETE_RETENTION_MS_CONFIG);

  private static final int USUAL_REPLICAS = 3;

  int replicasAmong(int brokers) {
    return replicas != null ? replicas : Math.min(USUAL_REPLICAS, brokers);
  }

  /** A write is on a majority of the replicas or, if that is just one, on its disk. */
  Map<String, String> of(TopicSpec topic, int replicas) {
    Map<String, String> all = new TreeMap<>();
    int inSync = replicas < USUAL_REPLICAS ? 1 : replicas / 2 + 1;
    all.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, String.valueOf(inSync));
    all.put(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, "false");
    all.put(TopicConfig.SEGMENT_BYTES_CONFIG, String.valueOf(TopicAdmin.SEGMENT_BYTES));
    if (inSync == 1) {
      all.put(TopicConfig.FLUSH_MESSAGES_INTERVAL_CONFIG, "1");
    }
    all.putAll(properties);
    all.putAll(topic.kind().properties());
    return all;
  }
}
