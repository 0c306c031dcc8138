package io.freshet.log.topic;

import static java.util.Objects.requireNonNull;

import io.freshet.log.frame.Frames;
import io.freshet.log.frame.Message;
import io.freshet.log.split.Fragments;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A transactional producer of frames. Opening one fences every older one of its id. */
public final class FrameWriter implements AutoCloseable {
  private final Cluster cluster;
  private final Producer<byte[], byte[]> producer;

  public FrameWriter(Cluster cluster, String transactionalId) {
    this.cluster = cluster;
    Map<String, Object> settings =
        cluster.clientSettings(
            // A broker that has fallen silent is given up on soon, for the new leader.
            Map.of(
                ProducerConfig.COMPRESSION_TYPE_CONFIG,
                "lz4",
                ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                10_000),
            Map.of(
                ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                transactionalId,
                ProducerConfig.ACKS_CONFIG,
                "all",
                ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG,
                true));
    this.producer =
        KafkaFaults.calling(
            cluster,
            () ->
                new KafkaProducer<>(
                    settings, new ByteArraySerializer(), new ByteArraySerializer()));
    try {
      KafkaFaults.running(cluster, producer::initTransactions);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Writes a frame in a transaction of its own, and returns the offset at which it starts. */
  public long write(String topic, List<Message> messages) {
    return requireNonNull(write(Map.of(topic, messages)).get(topic));
  }

  /** Writes a frame to each of some topics in one transaction, and returns where each starts. */
  public Map<String, Long> write(Map<String, List<Message>> frames) {
    return KafkaFaults.calling(
        cluster,
        () -> {
          producer.beginTransaction();
          Map<String, Future<RecordMetadata>> sent = new HashMap<>();
          frames.forEach((topic, messages) -> sent.put(topic, send(topic, messages).get(0)));
          commit();
          Map<String, Long> offsets = new HashMap<>();
          for (Map.Entry<String, Future<RecordMetadata>> first : sent.entrySet()) {
            offsets.put(first.getKey(), first.getValue().get().offset());
          }
          return offsets;
        });
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }

  private void commit() {
    try {
      producer.commitTransaction();
    } catch (KafkaException e) {
      if (e.getCause() instanceof InvalidProducerEpochException
          || e instanceof InvalidProducerEpochException) {
        // Either the transaction timed out or a newer writer exists. Aborting throws in the latter
        // case.
        producer.abortTransaction();
      }
      throw e;
    }
  }

  private List<Future<RecordMetadata>> send(String topic, List<Message> messages) {
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    for (byte[] fragment : Fragments.split(Frames.encode(messages))) {
      sent.add(producer.send(new ProducerRecord<>(topic, 0, null, fragment)));
    }
    return sent;
  }
}
