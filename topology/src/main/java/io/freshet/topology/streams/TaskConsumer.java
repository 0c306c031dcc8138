package io.freshet.topology.streams;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A stream thread's consumer. It reports to {@link Inputs}. */
final class TaskConsumer extends KafkaConsumer<byte[], byte[]> {
  /** By then every task has committed, and Streams has nothing to come round for but a record. */
  private static final int IDLE_AFTER_POLLS = 10;

  private static final Duration IDLE_POLL = Duration.ofMillis(500);

  private final Inputs inputs;
  private final Transactions transactions;
  private volatile long polled = System.nanoTime();
  private long emptyPolls;

  TaskConsumer(Map<String, Object> settings, Inputs inputs, Transactions transactions) {
    super(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    this.inputs = inputs;
    this.transactions = transactions;
  }

  Duration sinceLastPoll() {
    return Duration.ofNanos(System.nanoTime() - polled);
  }

  @Override
  public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
    boolean waiting = !timeout.isZero() && !assignment().isEmpty() && paused().isEmpty();
    ConsumerRecords<byte[], byte[]> records =
        super.poll(waiting && emptyPolls >= IDLE_AFTER_POLLS ? IDLE_POLL : timeout);
    polled = System.nanoTime();
    emptyPolls = waiting && records.isEmpty() ? emptyPolls + 1 : 0;
    if (transactions.isOverdue() && !records.isEmpty()) {
      // Streams commits nothing during a rebalance, but would go on filling the heap with writes.
      records.partitions().forEach(from -> seek(from, records.records(from).get(0).offset()));
      LockSupport.parkNanos(timeout.toNanos());
      return ConsumerRecords.empty();
    }

    for (TopicPartition partition : records.partitions()) {
      List<ConsumerRecord<byte[], byte[]>> fetched = records.records(partition);
      // A transaction's marker is no record.
      boolean more = currentLag(partition).orElse(0) > 1;
      inputs.pausesAt(partition, more ? Inputs.NO_PAUSE : fetched.get(fetched.size() - 1).offset());
    }
    return records;
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> committed(Set<TopicPartition> partitions) {
    Map<TopicPartition, OffsetAndMetadata> offsets = super.committed(partitions);
    for (TopicPartition partition : partitions) {
      OffsetAndMetadata found = offsets.get(partition);
      inputs.startsAt(partition, found == null ? 0 : found.offset());
    }
    return offsets;
  }

  @Override
  public void close(CloseOptions options) {
    super.close(options.withTimeout(Clients.CLOSE_TIMEOUT));
  }
}
