package io.freshet.log.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.json.Json;
import io.freshet.core.value.Bytes;
import io.freshet.log.split.Fragments;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.KafkaFaults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends and receives the envelopes of the calls topic, from the present on. Any may be lost. */
final class Post implements AutoCloseable {
  private static final int PATIENCE_MILLIS = 5_000;

  private final Cluster cluster;
  private final String topic;
  private final KafkaProducer<byte[], byte[]> producer;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final byte[] sender = UUID.randomUUID().toString().getBytes(UTF_8);
  private final Map<Bytes, List<byte[]>> fragments = new HashMap<>();

  Post(Cluster cluster, String topic) {
    this.cluster = cluster;
    this.topic = topic;
    Map<String, Object> writing =
        cluster.clientSettings(
            Map.of(
                ProducerConfig.COMPRESSION_TYPE_CONFIG,
                "lz4",
                ProducerConfig.RETRY_BACKOFF_MS_CONFIG,
                100),
            // A call that arrived long after its caller had given up would surprise.
            Map.of(
                ProducerConfig.MAX_BLOCK_MS_CONFIG,
                PATIENCE_MILLIS,
                ProducerConfig.LINGER_MS_CONFIG,
                0,
                ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                PATIENCE_MILLIS,
                ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
                2 * PATIENCE_MILLIS));
    Map<String, Object> reading =
        cluster.clientSettings(
            Map.of(
                ConsumerConfig.RETRY_BACKOFF_MS_CONFIG,
                100,
                ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                PATIENCE_MILLIS),
            Map.of(
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "latest",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                false,
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false));
    this.consumer = cluster.openConsumer(reading);
    this.producer =
        KafkaFaults.calling(
            cluster,
            () ->
                new KafkaProducer<>(writing, new ByteArraySerializer(), new ByteArraySerializer()));
    consumer.assign(List.of(new TopicPartition(topic, 0)));
  }

  /** Any thread may call it. One envelope's fragments stay together among this sender's. */
  synchronized void send(Envelope envelope) {
    for (byte[] fragment : Fragments.split(Json.write(envelope).getBytes(UTF_8))) {
      Future<?> unused =
          KafkaFaults.calling(
              cluster, () -> producer.send(new ProducerRecord<>(topic, 0, sender, fragment)));
    }
  }

  List<Envelope> receive(Duration timeout) {
    List<Envelope> received = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record :
        KafkaFaults.calling(cluster, () -> consumer.poll(timeout))) {
      Bytes from = new Bytes(Objects.requireNonNullElse(record.key(), new byte[0]));
      int index = Fragments.index(record.value());
      List<byte[]> earlier = fragments.remove(from);
      List<byte[]> pieces = index == 0 || earlier == null ? new ArrayList<>() : earlier;
      if (index == pieces.size()) {
        pieces.add(record.value());
        if (pieces.size() == Fragments.count(record.value())) {
          received.add(Json.read(new String(Fragments.join(pieces), UTF_8), Envelope.class));
        } else {
          fragments.put(from, pieces);
        }
      }
    }
    return received;
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
    producer.close(Duration.ZERO);
  }
}
