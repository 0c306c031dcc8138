package io.freshet.pipeline;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.TopicSettings;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which Kafka a pipeline uses, and how.
 *
 * @param address null for the embedded broker
 * @param properties for every client; they may hold secrets
 * @param replicas of each topic; null for three, or as many as there are brokers
 */
public record KafkaSettings(
    @Nullable String address,
    Map<String, String> properties,
    @Nullable Integer replicas,
    Map<String, String> topicProperties) {
  public static final KafkaSettings EMBEDDED = new KafkaSettings(null, Map.of(), null, Map.of());

  public KafkaSettings {
    for (String property : topicProperties.keySet()) {
      if (TopicSettings.RESERVED.contains(property)) {
        throw new FreshetException(
            ErrorCode.BAD_SETTING,
            "topics: sets " + property + ", which decides what a topic keeps",
            "Remove it. Freshet trims its topics itself, and --max-log-size bounds them.");
      }
    }
  }

  /** The user's own cluster, if there is one. */
  public Optional<Cluster> cluster() {
    return Optional.ofNullable(address)
        .map(given -> new Cluster(given, properties, new TopicSettings(replicas, topicProperties)));
  }

  @Override
  public String toString() {
    return Objects.requireNonNullElse(address, "the embedded broker");
  }
}
