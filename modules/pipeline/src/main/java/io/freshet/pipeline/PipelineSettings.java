package io.freshet.pipeline;

import io.freshet.core.connector.DatabaseUrl;
import java.nio.file.Path;
import java.time.Duration;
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
    boolean prepareSource,
    Bounds bounds) {

  /**
   * What refreshes and logs may take.
   *
   * @param refreshes how many complete refreshes may run on the source at once
   * @param refreshTimeout for each of their queries
   * @param logBytes how much a log may grow while one of its readers stands still
   */
  public record Bounds(int refreshes, Duration refreshTimeout, long logBytes) {}

  @Override
  public String toString() {
    return name + ": " + source + " to " + target;
  }
}
