package io.freshet.log.topic;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * How to reach Kafka.
 *
 * @param properties the user's own, for every client; they may hold secrets
 */
public record Cluster(String address, Map<String, String> properties, TopicSettings topics) {
  public Cluster(String address, Map<String, String> properties) {
    this(address, properties, TopicSettings.DEFAULT);
  }

  /**
   * A client's settings: the tuning, which the user's properties beat, then what it cannot do
   * without.
   */
  public Map<String, Object> clientSettings(Map<String, ?> tuning, Map<String, ?> required) {
    Map<String, Object> settings = new HashMap<>();
    // A transaction that starts just as the last one ends is told to try again.
    settings.put(CommonClientConfigs.RETRY_BACKOFF_MS_CONFIG, 2);
    settings.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
    settings.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
    settings.put(CommonClientConfigs.SEND_BUFFER_CONFIG, -1);
    settings.put(CommonClientConfigs.RECEIVE_BUFFER_CONFIG, -1);
    settings.putAll(tuning);
    settings.putAll(properties);
    settings.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, address);
    settings.putAll(required);
    return settings;
  }

  /** Takes settings that {@link #clientSettings} has made. */
  public KafkaConsumer<byte[], byte[]> openConsumer(Map<String, Object> settings) {
    return KafkaFaults.calling(
        this,
        () ->
            new KafkaConsumer<>(
                settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
  }

  /** How an administrator's call of one of Kafka's own tools starts. */
  String tool(String script) {
    boolean secured =
        !properties
            .getOrDefault(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, "PLAINTEXT")
            .equalsIgnoreCase("PLAINTEXT");
    return script
        + " --bootstrap-server "
        + address
        + (secured ? " --command-config admin.properties" : "");
  }

  @Override
  public String toString() {
    return address;
  }
}
