package io.freshet.topology.streams;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Notes the last record that each poll brought, which Streams does not tell a processor. A task
 * commits after that record: at once when traffic is light, and once for many records when not.
 * Kafka's consumer creates it by its name, so it is public.
 */
public final class Fetches implements ConsumerInterceptor<byte[], byte[]> {
  static final String SETTING = "freshet.last.fetched";

  /** The last offset fetched of each partition. */
  record Last(Map<TopicPartition, Long> offsets) {
    boolean isAt(String topic, int partition, long offset) {
      return offset >= offsets.getOrDefault(new TopicPartition(topic, partition), offset);
    }
  }

  private Last last = new Last(new HashMap<>());

  @Override
  public void configure(Map<String, ?> settings) {
    last = (Last) requireNonNull(settings.get(SETTING));
  }

  @Override
  public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
    for (TopicPartition partition : records.partitions()) {
      List<ConsumerRecord<byte[], byte[]>> fetched = records.records(partition);
      last.offsets().put(partition, fetched.get(fetched.size() - 1).offset());
    }
    return records;
  }

  @Override
  public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

  @Override
  public void close() {}
}
