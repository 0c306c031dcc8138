package io.freshet.topology.streams;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.rocksdb.NativeLibraryLoader;

/** The running topology. */
public final class Compute implements AutoCloseable {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(20);

  private final KafkaStreams streams;

  private Compute(KafkaStreams streams) {
    this.streams = streams;
  }

  /**
   * Starts the topology.
   *
   * @param onFailure hears why the topology has stopped for good
   */
  public static Compute start(
      Cluster cluster, Topics topics, ComputeSettings settings, Consumer<Throwable> onFailure) {
    Path stateDirectory = settings.stateDirectory();
    loadRocksDb(stateDirectory);
    Fetches.Last fetched = new Fetches.Last(new ConcurrentHashMap<>());
    Map<String, Object> required = new HashMap<>();
    required.put(StreamsConfig.APPLICATION_ID_CONFIG, topics.application());
    required.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    required.put(StreamsConfig.STATE_DIR_CONFIG, stateDirectory.toAbsolutePath().toString());
    required.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
    required.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
    required.put(mainConsumer(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG), settings.instance());
    required.put(mainConsumer(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG), "none");
    required.put(mainConsumer(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG), List.of(Fetches.class));
    required.put(mainConsumer(Fetches.SETTING), fetched);
    KafkaStreams streams =
        new KafkaStreams(
            Topologies.build(topics, fetched),
            new StreamsConfig(cluster.clientSettings(tuning(topics.partitions()), required)));
    streams.setUncaughtExceptionHandler(
        fault -> {
          onFailure.accept(fault);
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
    streams.start();
    return new Compute(streams);
  }

  @Override
  public void close() {
    streams.close(CLOSE_TIMEOUT);
  }

  /** Left to itself, RocksDB would leave a copy of its library in the temp folder at each crash. */
  private static void loadRocksDb(Path directory) {
    try {
      Files.createDirectories(directory);
      NativeLibraryLoader.getInstance().loadLibrary(directory.toAbsolutePath().toString());
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new FreshetException(
          ErrorCode.DATA_DIRECTORY_UNUSABLE,
          "cannot load RocksDB's library from " + directory + ": " + e.getMessage(),
          "Give --data-dir a directory that is writable, on a file system without noexec.",
          e);
    }
  }

  private static Map<String, Object> tuning(int partitions) {
    int cores = Runtime.getRuntime().availableProcessors();
    Map<String, Object> tuning = new HashMap<>();
    // Capture, the sink writer and perhaps the broker need cores too.
    tuning.put(
        StreamsConfig.NUM_STREAM_THREADS_CONFIG, Math.max(1, Math.min(partitions, cores / 2)));
    // Keeps uncommitted writes out of RocksDB, so that it outlives a crash.
    tuning.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, true);
    tuning.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, RocksDbTuning.class);
    tuning.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
    tuning.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 500);
    tuning.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
    // Records are frames of many rows, so few of them are plenty.
    tuning.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, 200);
    tuning.put(mainConsumer(ConsumerConfig.MAX_POLL_RECORDS_CONFIG), 100);
    // The consumer's heartbeat thread wakes this often.
    tuning.put(mainConsumer(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG), 50);
    tuning.put(mainConsumer(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG), 100);
    tuning.put(StreamsConfig.producerPrefix(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG), 60_000);
    tuning.put(StreamsConfig.producerPrefix(ProducerConfig.BATCH_SIZE_CONFIG), 256 * 1024);
    tuning.put(StreamsConfig.producerPrefix(ProducerConfig.COMPRESSION_TYPE_CONFIG), "lz4");
    return tuning;
  }

  private static String mainConsumer(String setting) {
    return StreamsConfig.mainConsumerPrefix(setting);
  }
}
