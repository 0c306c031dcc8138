package io.freshet.log.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.core.value.Bytes;
import io.freshet.log.broker.EmbeddedBroker;
import io.freshet.log.definition.Layout;
import io.freshet.log.frame.Message;
import io.freshet.log.split.Fragments;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicsTest {
  @TempDir static Path directory;
  private static EmbeddedBroker broker;
  private static Cluster cluster;

  @BeforeAll
  static void startBroker() {
    broker = EmbeddedBroker.start(directory);
    cluster = new Cluster(broker.address(), Map.of());
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @Test
  void theLastFrameIsFoundThoughItSpansManyRecords() {
    Topics topics = create("large", 1);
    byte[] noise = new byte[12 * Fragments.MAX_PAYLOAD];
    new Random(1).nextBytes(noise);
    Message load = new Message.Load(1, List.of(Row.of(new Bytes(noise))));
    try (FrameWriter writer = new FrameWriter(cluster, topics.writer("capture"));
        FrameReader reader = new FrameReader(cluster, topics.changes())) {
      assertThat(reader.last()).isEmpty();
      writer.write(topics.changes(), List.of(new Message.Loaded(1)));
      writer.write(topics.changes(), List.of(load, new Message.Loaded(2)));
      new FrameWriter(cluster, topics.writer("capture")).close();
      assertThat(reader.last()).contains(new Message.Loaded(2));

      reader.seek(0);
      List<Message> read = new ArrayList<>();
      while (read.size() < 3) {
        reader.poll(Duration.ofSeconds(1)).forEach(frame -> read.addAll(frame.messages()));
      }
      assertThat(read.equals(List.of(new Message.Loaded(1), load, new Message.Loaded(2)))).isTrue();
    }
  }

  @Test
  void aNewWriterFencesTheOldOne() {
    Topics topics = create("fenced", 1);
    try (FrameWriter old = new FrameWriter(cluster, topics.writer("capture"))) {
      old.write(topics.changes(), List.of(new Message.Loaded(1)));
      try (FrameWriter unused = new FrameWriter(cluster, topics.writer("capture"));
          FrameReader reader = new FrameReader(cluster, topics.changes())) {
        assertThatThrownBy(() -> old.write(topics.changes(), List.of(new Message.Loaded(2))))
            .isInstanceOfSatisfying(
                FreshetException.class,
                error -> assertThat(error.code()).isEqualTo(ErrorCode.FENCED));
        assertThat(reader.last()).contains(new Message.Loaded(1));
      }
    }
  }

  @Test
  void trimmingKeepsWhatTheTopologyHasNotRead() {
    Topics topics = create("trimmed", 1);
    try (FrameWriter writer = new FrameWriter(cluster, topics.writer("capture"));
        FrameReader reader = new FrameReader(cluster, topics.changes());
        TopicAdmin admin = new TopicAdmin(cluster)) {
      writer.write(topics.changes(), List.of(new Message.Loaded(1)));
      long bookmark = writer.write(topics.changes(), List.of(new Message.Loaded(2)));
      admin.topology(topics).trim(bookmark, Map.of());
      assertThat(bookmark).isPositive();
      assertThat(reader.startOffset()).isZero();
    }
  }

  @Test
  void aTopicThatWouldLoseDataIsRefusedWithItsRemedy() throws Exception {
    Topics topics = new Topics("forgetful", 1);
    try (Admin admin = Admin.create(cluster.clientSettings(Map.of(), Map.of()))) {
      admin.createTopics(List.of(new NewTopic(topics.changes(), 1, (short) 1))).all().get();
    }
    await()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> create("forgetful", 1))
                    .isInstanceOfSatisfying(
                        FreshetException.class,
                        error ->
                            assertThat(error.fix())
                                .endsWith(
                                    "--topic forgetful-changes --add-config retention.ms=-1")));
  }

  @Test
  void aWriteIsOnAMajorityOrOnDisk() {
    TopicSpec log = new TopicSpec("log", 1, TopicSpec.Kind.LOG);
    assertThat(TopicSettings.DEFAULT.replicasAmong(5)).isEqualTo(3);
    assertThat(TopicSettings.DEFAULT.of(log, 3))
        .containsEntry("min.insync.replicas", "2")
        .doesNotContainKey("flush.messages");
    assertThat(TopicSettings.DEFAULT.of(log, 1)).containsEntry("flush.messages", "1");
    assertThat(new TopicSettings(null, Map.of("min.insync.replicas", "3")).of(log, 3))
        .containsEntry("min.insync.replicas", "3");
  }

  @Test
  void onlyTopicsOfEarlierIncarnationsAndLayoutsAreSuperseded() {
    Topics topics = new Topics("shop", 2, new Layout(9, 3));
    assertThat(
            List.of(
                "shop-changes",
                "shop-r1-deltas-4",
                "shop-r2-exchange-3",
                "shop-r2-topology-operators-1-8-changelog"))
        .allMatch(topics::supersedes);
    assertThat(
            List.of(
                "shop-definitions",
                "shop-calls",
                "shop_2-changes",
                "shop-r3-changes",
                "shop-r2-exchange-2-10",
                "shop-mine"))
        .noneMatch(topics::supersedes);
    assertThat(TopicSpec.holding(topics, List.of()))
        .map(TopicSpec::name)
        .noneMatch(topics::supersedes)
        .allMatch(topics::owns);
  }

  private static Topics create(String name, int partitions) {
    Topics topics = new Topics(name, partitions);
    try (TopicAdmin admin = new TopicAdmin(cluster)) {
      admin.provision().create(TopicSpec.holding(topics, List.of()));
      admin.topology(topics).begin();
    }
    return topics;
  }
}
