package io.freshet.topology.streams;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;

/** What the consumers know of the tasks' inputs, and Streams does not tell a processor. */
final class Inputs {
  /** More records seem to wait in the broker. */
  static final long NO_PAUSE = Long.MAX_VALUE;

  private final Map<TopicPartition, Long> starts = new ConcurrentHashMap<>();
  private final Map<TopicPartition, Long> pauses = new ConcurrentHashMap<>();

  /** Notes a committed offset. Streams asks for a task's just before it starts the task. */
  void startsAt(TopicPartition partition, long offset) {
    starts.put(partition, offset);
  }

  /** Whether any record was processed before the task's present start. */
  boolean wasRead(String topic, int partition) {
    return requireNonNull(starts.get(new TopicPartition(topic, partition))) > 0;
  }

  /** Notes the last record that is at hand. */
  void pausesAt(TopicPartition partition, long offset) {
    pauses.put(partition, offset);
  }

  /**
   * A task commits after the last record at hand: at once when traffic is light, and once for many
   * records when it is not.
   */
  boolean isLast(String topic, int partition, long offset) {
    return offset >= pauses.getOrDefault(new TopicPartition(topic, partition), offset);
  }
}
