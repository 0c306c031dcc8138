package io.freshet.topology.streams;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.streams.KafkaClientSupplier;

/** Makes the Kafka clients of one topology. */
final class Clients implements KafkaClientSupplier {
  static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);

  private final Inputs inputs;
  private final Transactions transactions;
  private final Set<TaskProducer> producers = ConcurrentHashMap.newKeySet();
  private final Set<TaskConsumer> consumers = ConcurrentHashMap.newKeySet();

  Clients(Inputs inputs, Transactions transactions) {
    this.inputs = inputs;
    this.transactions = transactions;
  }

  /** Whether a stream thread has not come round to its consumer for this long. */
  boolean haveStalled(Duration patience) {
    return consumers.stream().anyMatch(one -> one.sinceLastPoll().compareTo(patience) > 0);
  }

  /** Makes the stream threads' calls fail, which might wait for Kafka for a minute. */
  void breakOff() {
    consumers.forEach(TaskConsumer::wakeup);
    producers.forEach(producer -> producer.close(Duration.ZERO));
  }

  @Override
  public Admin getAdmin(Map<String, Object> settings) {
    return Admin.create(settings);
  }

  @Override
  public Producer<byte[], byte[]> getProducer(Map<String, Object> settings) {
    return new TaskProducer(settings, transactions, producers);
  }

  @Override
  public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
    TaskConsumer consumer = new TaskConsumer(settings, inputs, transactions);
    consumers.add(consumer);
    return consumer;
  }

  @Override
  public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> settings) {
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()) {
      @Override
      public void close() {
        close(CloseOptions.timeout(Duration.ZERO));
      }
    };
  }

  @Override
  public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> settings) {
    throw new UnsupportedOperationException("the topology has no global store");
  }
}
