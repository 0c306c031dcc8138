package io.freshet.pipeline;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.CapturePath;
import io.freshet.log.definition.StoredViews;
import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.views.ViewsText;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * What a pipeline runs on, and what this process does for it.
 *
 * @param replicated the patterns of the tables that are copied as they are
 * @param excluded the patterns of the columns that stay out of Kafka
 * @param standbys how many further processes keep each task's state warm
 * @param stopAtGap whether a gap stops the pipeline, in place of a reload
 */
public record PipelineSettings(
    String name,
    DatabaseUrl source,
    CapturePath capture,
    List<DatabaseUrl> targets,
    List<String> replicated,
    List<String> excluded,
    KafkaSettings kafka,
    Path dataDirectory,
    Set<Role> roles,
    int partitions,
    int standbys,
    boolean prepareSource,
    boolean stopAtGap,
    Bounds bounds) {
  /**
   * What the pipeline may take.
   *
   * @param refreshes how many complete refreshes may run on the source at once
   * @param refreshTimeout for each of their queries
   * @param logBytes how much a log may grow while one of its readers stands still
   * @param memoryBytes for RocksDB and the buffers of rows
   * @param loadRate how many rows a second a load may read; 0 for any number
   */
  public record Bounds(
      int refreshes, Duration refreshTimeout, long logBytes, long memoryBytes, long loadRate) {
    public long computeBytes() {
      return memoryBytes / 4 * 3;
    }

    /** It leaves a sixteenth to capture. */
    public long sinkBytes() {
      return memoryBytes / 16 * 3;
    }
  }

  /** One process that does all, between two databases, with nothing special about it. */
  public static PipelineSettings simple(
      String name,
      DatabaseUrl source,
      DatabaseUrl target,
      Path dataDirectory,
      int partitions,
      Bounds bounds) {
    return new PipelineSettings(
        name,
        source,
        CapturePath.DEBEZIUM,
        List.of(target),
        List.of(),
        List.of(),
        KafkaSettings.EMBEDDED,
        dataDirectory,
        Set.of(Role.values()),
        partitions,
        0,
        false,
        false,
        bounds);
  }

  /** What these settings and a views file ask to be kept. */
  public StoredViews asking(ViewsText file) {
    return new StoredViews(file.fileName(), file.text(), List.of(), replicated, excluded);
  }

  @Override
  public String toString() {
    return name + ": " + source + " to " + targets;
  }
}
