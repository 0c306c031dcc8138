package io.freshet.pipeline;

import io.freshet.core.connector.DatabaseUrl;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline runs on.
 *
 * @param kafka null for the embedded broker
 * @param kafkaProperties for every Kafka client; they may hold secrets
 */
public record PipelineSettings(
    String name,
    DatabaseUrl source,
    DatabaseUrl target,
    @Nullable String kafka,
    Map<String, String> kafkaProperties,
    Path dataDirectory,
    int partitions,
    boolean prepareSource) {

  @Override
  public String toString() {
    return name + ": " + source + " to " + target;
  }
}
