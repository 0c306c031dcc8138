package io.freshet.topology.streams;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.errors.StreamsException;

/**
 * A stream thread's producer. It reports to {@link Transactions}, and makes a timeout end the
 * topology: Streams would answer it by deleting the local state, which holds nothing uncommitted.
 */
final class TaskProducer extends KafkaProducer<byte[], byte[]> {
  private final Transactions transactions;
  private final Set<TaskProducer> open;

  /**
   * @param open has this producer until it is closed
   */
  TaskProducer(Map<String, Object> settings, Transactions transactions, Set<TaskProducer> open) {
    super(settings, new ByteArraySerializer(), new ByteArraySerializer());
    this.transactions = transactions;
    this.open = open;
    open.add(this);
    transactions.startAfresh();
  }

  @Override
  public void beginTransaction() {
    transactions.begin();
    super.beginTransaction();
  }

  @Override
  public List<PartitionInfo> partitionsFor(String topic) {
    try {
      return super.partitionsFor(topic);
    } catch (TimeoutException e) {
      throw new StreamsException(e);
    }
  }

  @Override
  public void sendOffsetsToTransaction(
      Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
    try {
      super.sendOffsetsToTransaction(offsets, group);
    } catch (TimeoutException e) {
      throw new StreamsException(e);
    }
  }

  @Override
  public void commitTransaction() {
    if (transactions.isSpoiled()) {
      throw new StreamsException(
          new RetriableException(
              ErrorCode.KAFKA_FAILED,
              "a task was closed in the middle of a transaction",
              "Nothing is needed: the topology goes on from its last commit.",
              null));
    }
    try {
      super.commitTransaction();
    } catch (TimeoutException e) {
      throw new StreamsException(e);
    }
    transactions.end(true);
  }

  @Override
  public void abortTransaction() {
    transactions.spoil(); // The thread's other tasks would go on as if their records had been sent.

    transactions.end(false);
    super.abortTransaction();
  }

  @Override
  public void close() {
    transactions.end(false);
    open.remove(this);
    close(Clients.CLOSE_TIMEOUT);
  }
}
