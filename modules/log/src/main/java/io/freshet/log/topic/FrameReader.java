package io.freshet.log.topic;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Bytes;
import io.freshet.log.frame.Frames;
import io.freshet.log.frame.Message;
import io.freshet.log.split.Fragments;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads the committed frames of a topic that has one partition and one writer. */
public final class FrameReader implements AutoCloseable {
  /** A frame, and the offset at which the next one is looked for. */
  public record Frame(Bytes bytes, long nextOffset) {
    public List<Message> messages() {
      return Frames.decode(bytes.array());
    }

    /** The complete refresh that it ends, if it ends one. */
    public Optional<Message.Run> run() {
      return messages().stream()
          .filter(Message.Run.class::isInstance)
          .map(Message.Run.class::cast)
          .findAny();
    }
  }

  private static final Duration SILENCE = Duration.ofSeconds(30);

  private final Cluster cluster;
  private final TopicPartition partition;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final List<byte[]> fragments = new ArrayList<>();

  /** A request waits behind the fetch before it, so a seek costs up to a tenth of a second. */
  public FrameReader(Cluster cluster, String topic) {
    this(cluster, topic, 100);
  }

  /** One that seeks once and then follows, and so asks an idle broker less often. */
  public static FrameReader following(Cluster cluster, String topic) {
    return new FrameReader(cluster, topic, 1_000);
  }

  private FrameReader(Cluster cluster, String topic, int fetchMillis) {
    this.cluster = cluster;
    this.partition = new TopicPartition(topic, 0);
    Map<String, Object> settings =
        cluster.clientSettings(
            Map.of(
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                fetchMillis,
                ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                5_000,
                ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                15_000),
            Map.of(
                ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                "read_committed",
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "none",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                false,
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false));
    this.consumer = cluster.openConsumer(settings);
    consumer.assign(List.of(partition));
  }

  /** The oldest offset that has not been trimmed. */
  public long startOffset() {
    return KafkaFaults.calling(
        cluster,
        () -> requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition)));
  }

  /** The offset before which every transaction has ended. */
  public long endOffset() {
    return KafkaFaults.calling(
        cluster, () -> requireNonNull(consumer.endOffsets(List.of(partition)).get(partition)));
  }

  public void seek(long offset) {
    fragments.clear();
    consumer.seek(partition, offset);
  }

  /** The frames that are here, or the first that come within the time. */
  public List<Frame> poll(Duration timeout) {
    return KafkaFaults.calling(
        cluster,
        () -> {
          List<Frame> frames = new ArrayList<>();
          for (ConsumerRecord<byte[], byte[]> record : consumer.poll(timeout)) {
            // After a seek into the middle of a frame, its remaining fragments are passed over.
            if (Fragments.index(record.value()) == fragments.size()) {
              fragments.add(record.value());
            }
            if (fragments.size() == Fragments.count(record.value())) {
              frames.add(new Frame(new Bytes(Fragments.join(fragments)), record.offset() + 1));
              fragments.clear();
            }
          }
          return frames;
        });
  }

  /** Whether more frames are known to be waiting. A transaction's marker is no frame. */
  public boolean isBehind() {
    return consumer.currentLag(partition).orElse(0) > 1;
  }

  /** The offset before which all has been read. */
  public long position() {
    return KafkaFaults.calling(cluster, () -> consumer.position(partition));
  }

  /** Hands over the frames that lie between two offsets. */
  public void read(long from, long to, Consumer<Frame> frames) {
    seek(from);
    for (long at = from, since = System.nanoTime(); at < to; ) {
      poll(Duration.ofMillis(20)).stream()
          .filter(frame -> frame.nextOffset() <= to)
          .forEach(frames);
      if (position() > at) {
        at = position();
        since = System.nanoTime();
      } else if (System.nanoTime() - since > SILENCE.toNanos()) {
        throw KafkaFaults.translate(
            cluster, new TimeoutException("no more of " + partition.topic() + " comes"));
      }
    }
  }

  /** The last message of {@link #lastFrame}. */
  public Optional<Message> last() {
    return lastFrame().map(Frame::messages).map(messages -> messages.get(messages.size() - 1));
  }

  /**
   * The topic's last frame. It looks back from the end in growing steps. Fence the writer first, or
   * this may be outdated at once.
   */
  public Optional<Frame> lastFrame() {
    long start = startOffset();
    long end = endOffset();
    long from = end;
    for (long step = 8; from > start; step *= 4) {
      from = Math.max(start, end - step);
      AtomicReference<Frame> last = new AtomicReference<>();
      read(from, end, last::set);
      if (last.get() != null) {
        return Optional.of(last.get());
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
