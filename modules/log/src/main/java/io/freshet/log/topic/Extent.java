package io.freshet.log.topic;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * What a topic of one partition holds.
 *
 * @param end the offset before which every transaction has ended
 * @param oldest when its first entry was written; null if it has none
 * @param bytes what its largest replica takes on disk, which shrinks a while after it is trimmed;
 *     null if the brokers do not tell us
 */
public record Extent(
    long start,
    long end,
    @Nullable Instant oldest,
    @Nullable Instant newest,
    @Nullable Long bytes) {

  /** Whether a reader at an offset has anything left to read. */
  public boolean hasEntriesFrom(long offset) {
    return hasEntries(offset, end);
  }

  /** The last offset is that of the marker of a transaction's end, which holds nothing. */
  private static boolean hasEntries(long from, long end) {
    return end - from > 1;
  }

  static Map<String, Extent> of(Admin admin, Collection<String> topics)
      throws ExecutionException, InterruptedException {
    Map<String, ListOffsetsResultInfo> starts = offsets(admin, topics, OffsetSpec.earliest());
    Map<String, ListOffsetsResultInfo> ends = offsets(admin, topics, OffsetSpec.latest());
    Map<String, ListOffsetsResultInfo> firsts = offsets(admin, topics, OffsetSpec.forTimestamp(0));
    Map<String, ListOffsetsResultInfo> lasts = offsets(admin, topics, OffsetSpec.maxTimestamp());
    Map<String, Long> sizes = sizes(admin);
    Map<String, Extent> extents = new LinkedHashMap<>();
    for (String topic : topics) {
      long start = requireNonNull(starts.get(topic)).offset();
      long end = requireNonNull(ends.get(topic)).offset();
      boolean empty = !hasEntries(start, end);
      extents.put(
          topic,
          new Extent(
              start,
              end,
              empty ? null : time(firsts.get(topic)),
              empty ? null : time(lasts.get(topic)),
              sizes.get(topic)));
    }
    return extents;
  }

  private static @Nullable Instant time(@Nullable ListOffsetsResultInfo entry) {
    return entry == null || entry.timestamp() < 0 ? null : Instant.ofEpochMilli(entry.timestamp());
  }

  private static Map<String, ListOffsetsResultInfo> offsets(
      Admin admin, Collection<String> topics, OffsetSpec which)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    topics.forEach(topic -> asked.put(new TopicPartition(topic, 0), which));
    // The newest entry is often in an open transaction, and a committed read then names none at
    // all.
    IsolationLevel isolation =
        which instanceof OffsetSpec.MaxTimestampSpec
            ? IsolationLevel.READ_UNCOMMITTED
            : IsolationLevel.READ_COMMITTED;
    Map<String, ListOffsetsResultInfo> found = new HashMap<>();
    admin
        .listOffsets(asked, new ListOffsetsOptions(isolation))
        .all()
        .get()
        .forEach((partition, entry) -> found.put(partition.topic(), entry));
    return found;
  }

  private static Map<String, Long> sizes(Admin admin)
      throws ExecutionException, InterruptedException {
    Map<String, Long> sizes = new HashMap<>();
    try {
      List<Integer> brokers = admin.describeCluster().nodes().get().stream().map(Node::id).toList();
      for (Map<String, LogDirDescription> directories :
          admin.describeLogDirs(brokers).allDescriptions().get().values()) {
        directories
            .values()
            .forEach(
                directory ->
                    directory
                        .replicaInfos()
                        .forEach(
                            (partition, replica) ->
                                sizes.merge(partition.topic(), replica.size(), Math::max)));
      }
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof AuthorizationException)) {
        throw e;
      }
    }
    return sizes;
  }
}
