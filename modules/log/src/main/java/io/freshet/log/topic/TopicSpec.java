package io.freshet.log.topic;

import io.freshet.log.definition.PlannedGroup;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.TopicConfig;

/** A topic that a pipeline needs. */
public record TopicSpec(String name, int partitions, Kind kind) {
  /** How long a changelog keeps a deletion. Local state that is older cannot catch up from it. */
  private static final Duration DELETIONS_KEPT = Duration.ofDays(1);

  /** What a topic keeps. */
  public enum Kind {
    /** All that Freshet has not trimmed. */
    LOG,
    /** The last value of each key. */
    CHANGELOG,
    /** A few minutes' worth, which nobody reads twice. */
    CALLS;

    Map<String, String> properties() {
      return switch (this) {
        case LOG ->
            Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG,
                TopicConfig.CLEANUP_POLICY_DELETE,
                TopicConfig.RETENTION_MS_CONFIG,
                "-1",
                TopicConfig.RETENTION_BYTES_CONFIG,
                "-1");
        case CHANGELOG ->
            Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG,
                TopicConfig.CLEANUP_POLICY_COMPACT,
                TopicConfig.DELETE_RETENTION_MS_CONFIG,
                String.valueOf(DELETIONS_KEPT.toMillis()));
        case CALLS ->
            Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG,
                TopicConfig.CLEANUP_POLICY_DELETE,
                TopicConfig.RETENTION_MS_CONFIG,
                "600000");
      };
    }
  }

  /** Those that the processes of a pipeline meet in, whatever its incarnation. */
  public static List<TopicSpec> shared(Topics topics) {
    return List.of(log(topics.definitions()), new TopicSpec(topics.calls(), 1, Kind.CALLS));
  }

  /** Those that hold a pipeline's data, so that losing any is a gap. */
  public static List<TopicSpec> holding(Topics topics, List<PlannedGroup> groups) {
    Set<TopicSpec> all = new LinkedHashSet<>();
    Stream.of(
            topics.definitions(),
            topics.changes(),
            topics.resume(),
            topics.readers(),
            topics.deltas(PlannedGroup.DEFAULT_ID))
        .forEach(name -> all.add(log(name)));
    groups.forEach(group -> all.add(log(topics.log(group))));
    if (topics.partitions() > 1) {
      all.add(new TopicSpec(topics.exchange(), topics.partitions(), Kind.LOG));
    }
    all.add(new TopicSpec(topics.changelog(topics.mirrorStore()), 1, Kind.CHANGELOG));
    all.add(
        new TopicSpec(
            topics.changelog(topics.operatorStore()), topics.partitions(), Kind.CHANGELOG));
    return List.copyOf(all);
  }

  /** The name of its pipeline, which holds no hyphen. */
  String pipeline() {
    return name.substring(0, name.indexOf('-'));
  }

  private static TopicSpec log(String name) {
    return new TopicSpec(name, 1, Kind.LOG);
  }
}
