package io.freshet.log.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.freshet.core.error.RetriableException;
import io.freshet.log.frame.Frames;
import io.freshet.log.frame.Message;
import io.freshet.log.split.Fragments;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.FrameReader;
import io.freshet.log.topic.FrameWriter;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.TopicSpec;
import io.freshet.log.topic.Topics;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.coordinator.transaction.TransactionState;
import org.apache.kafka.coordinator.transaction.generated.TransactionLogValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBrokerTest {
  private static final Topics TOPICS = new Topics("crashed", 1);
  private static final Message MESSAGE = new Message.Loaded(7);

  @Test
  void aCommitThatACrashCutShortIsFinishedAtTheNextStart(@TempDir Path directory) throws Exception {
    try (EmbeddedBroker broker = EmbeddedBroker.start(directory)) {
      Cluster cluster = new Cluster(broker.address(), Map.of());
      try (TopicAdmin admin = new TopicAdmin(cluster)) {
        admin.provision().create(TopicSpec.holding(TOPICS, List.of()));
      }
      leaveOpen(cluster);
    }
    moveOn(directory, TransactionState.PREPARE_COMMIT);
    Files.deleteIfExists(directory.resolve(".kafka_cleanshutdown"));

    try (EmbeddedBroker broker = EmbeddedBroker.start(directory)) {
      Cluster cluster = new Cluster(broker.address(), Map.of());
      try (FrameWriter unused = new FrameWriter(cluster, "writer");
          FrameReader reader = new FrameReader(cluster, TOPICS.changes())) {
        assertThat(reader.last()).contains(MESSAGE);
      }
    }
  }

  @Test
  void aTransactionHangsOnlyOnceItsCoordinatorIsDoneWithIt(@TempDir Path directory)
      throws Exception {
    List<String> topics = List.of(TOPICS.changes());
    try (EmbeddedBroker broker = EmbeddedBroker.start(directory)) {
      Cluster cluster = new Cluster(broker.address(), Map.of());
      try (Admin admin = Admin.create(cluster.clientSettings(Map.of(), Map.of()));
          HangingTransactions hanging = new HangingTransactions(cluster)) {
        admin.createTopics(List.of(new NewTopic(TOPICS.changes(), 1, (short) 1))).all().get();
        leaveOpen(cluster);
        for (int look = 0; look < 4; look++) {
          assertThat(hanging.look(topics)).isEmpty();
        }
      }
    }
    moveOn(directory, TransactionState.COMPLETE_COMMIT);

    try (EmbeddedBroker broker = EmbeddedBroker.start(directory);
        HangingTransactions hanging =
            new HangingTransactions(new Cluster(broker.address(), Map.of()))) {
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreException(RetriableException.class)
          .untilAsserted(
              () ->
                  assertThat(hanging.look(topics))
                      .singleElement()
                      .returns(TOPICS.changes(), HangingTransactions.Open::topic)
                      .returns(0L, HangingTransactions.Open::firstOffset));
    }
  }

  private static void leaveOpen(Cluster cluster) throws Exception {
    KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(
            cluster.clientSettings(
                Map.of(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 600_000),
                Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "writer")),
            new ByteArraySerializer(),
            new ByteArraySerializer());
    producer.initTransactions();
    producer.beginTransaction();
    byte[] frame = Fragments.split(Frames.encode(List.of(MESSAGE))).get(0);
    producer.send(new ProducerRecord<>(TOPICS.changes(), frame)).get();
    producer.close(Duration.ZERO);
  }

  /** Adds a step of a commit to the coordinator's log, and writes no marker. */
  private static void moveOn(Path directory, TransactionState step) throws IOException {
    File log = directory.resolve("__transaction_state-0/00000000000000000000.log").toFile();
    try (FileRecords records = FileRecords.open(log)) {
      RecordBatch batch = records.lastBatch().orElseThrow();
      Record open = batch.iterator().next();
      ByteBuffer stored = open.value();
      short version = stored.getShort();
      TransactionLogValue state = new TransactionLogValue(new ByteBufferAccessor(stored), version);
      assertThat(state.transactionStatus()).isEqualTo(TransactionState.ONGOING.id());
      state.setTransactionStatus(step.id());
      state.setProducerEpoch((short) (state.producerEpoch() + 1));
      SimpleRecord decision =
          new SimpleRecord(
              open.timestamp(),
              Utils.toArray(open.key()),
              MessageUtil.toVersionPrefixedBytes(version, state));
      records.append(
          MemoryRecords.withRecords(
              batch.nextOffset(), Compression.NONE, batch.partitionLeaderEpoch(), decision));
    }
  }
}
