package io.freshet.log.topic;

import io.freshet.log.frame.Frames;
import io.freshet.log.frame.Message;
import io.freshet.log.split.Fragments;
import java.time.Duration;
import java.util.ArrayList;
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

/** Capture's producer. Opening one fences every older one of the pipeline. */
public final class FrameWriter implements AutoCloseable {
  private final Cluster cluster;
  private final Topics topics;
  private final Producer<byte[], byte[]> producer;

  public FrameWriter(Cluster cluster, Topics topics) {
    this.cluster = cluster;
    this.topics = topics;
    Map<String, Object> settings =
        cluster.clientSettings(
            Map.of(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4"),
            Map.of(
                ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                topics.pipeline() + "-capture",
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

  /**
   * Writes a frame to the changes topic, and a definition in it to the definitions topic too, in
   * one transaction.
   *
   * @return the offset at which the frame starts
   */
  public long write(List<Message> messages) {
    return KafkaFaults.calling(
        cluster,
        () -> {
          producer.beginTransaction();
          List<Message> defines =
              messages.stream().filter(Message.Define.class::isInstance).toList();
          List<Future<RecordMetadata>> sent = send(topics.changes(), messages);
          if (!defines.isEmpty()) {
            sent.addAll(send(topics.definitions(), defines));
          }
          commit();
          return sent.get(0).get().offset();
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
