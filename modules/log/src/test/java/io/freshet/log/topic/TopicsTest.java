package io.freshet.log.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.core.value.Bytes;
import io.freshet.log.broker.EmbeddedBroker;
import io.freshet.log.frame.Message;
import io.freshet.log.split.Fragments;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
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
        TopicAdmin admin = new TopicAdmin(cluster, topics)) {
      writer.write(topics.changes(), List.of(new Message.Loaded(1)));
      long bookmark = writer.write(topics.changes(), List.of(new Message.Loaded(2)));
      admin.trim(bookmark, Map.of());
      assertThat(bookmark).isPositive();
      assertThat(reader.startOffset()).isZero();
    }
  }

  @Test
  void anotherNumberOfPartitionsIsRefused() {
    create("counted", 3);
    assertThatThrownBy(() -> create("counted", 1))
        .hasMessageContaining("created with --partitions 3, not 1");
  }

  private static Topics create(String name, int partitions) {
    Topics topics = new Topics(name, partitions);
    try (TopicAdmin admin = new TopicAdmin(cluster, topics)) {
      admin.create();
    }
    return topics;
  }
}
