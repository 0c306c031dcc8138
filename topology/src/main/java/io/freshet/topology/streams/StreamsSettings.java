package io.freshet.topology.streams;

import static org.apache.kafka.streams.StreamsConfig.consumerPrefix;
import static org.apache.kafka.streams.StreamsConfig.mainConsumerPrefix;
import static org.apache.kafka.streams.StreamsConfig.producerPrefix;
import static org.apache.kafka.streams.StreamsConfig.restoreConsumerPrefix;

import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;

/** The settings of Kafka Streams. */
final class StreamsSettings {
  /** The successor of a dead process waits for its transaction to be aborted. */
  static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(10);

  /** Records are frames of many rows, and Streams may work through a poll without a commit. */
  private static final int RECORDS_PER_POLL = 16;

  /** The least that brokers allow by default. */
  private static final int SESSION_MILLIS = 6_000;

  private StreamsSettings() {}

  /** Capture, the sink writer and perhaps the broker need cores too. */
  static int threads(Topics topics) {
    int cores = Runtime.getRuntime().availableProcessors();
    return Math.max(1, Math.min(topics.partitions(), cores / 2));
  }

  static StreamsConfig of(Cluster cluster, Topics topics, ComputeSettings settings, Memory memory) {
    Map<String, Object> required = new HashMap<>();
    required.put(StreamsConfig.APPLICATION_ID_CONFIG, topics.application());
    required.put(StreamsConfig.CLIENT_ID_CONFIG, Membership.clientId(topics, settings.instance()));
    required.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    // Says that no uncommitted write reaches RocksDB, so that it is kept after a crash.
    required.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, true);
    required.put(
        StreamsConfig.STATE_DIR_CONFIG, settings.stateDirectory().toAbsolutePath().toString());
    required.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, settings.standbys());
    required.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
    required.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
    required.put(StreamsConfig.PRODUCTION_EXCEPTION_HANDLER_CLASS_CONFIG, SendFaults.class);

    required.put(StreamsConfig.GROUP_PROTOCOL_CONFIG, "classic");
    required.put(mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG), settings.instance());
    required.put(mainConsumerPrefix(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG), "none");
    required.put(mainConsumerPrefix(ConsumerConfig.MAX_POLL_RECORDS_CONFIG), RECORDS_PER_POLL);
    required.put(producerPrefix(ProducerConfig.ACKS_CONFIG), "all");

    Map<String, Object> tuning = new HashMap<>();
    tuning.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, threads(topics));
    // Tasks ask for their commits, and one unasked cuts a span short.
    tuning.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, TRANSACTION_TIMEOUT.toMillis() / 2);
    tuning.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
    // The consumer's heartbeat thread wakes this often.
    tuning.put(mainConsumerPrefix(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG), 100);
    tuning.put(restoreConsumerPrefix(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG), 250);
    tuning.put(restoreConsumerPrefix(ConsumerConfig.MAX_POLL_RECORDS_CONFIG), 10_000);
    tuning.put(producerPrefix(ProducerConfig.BATCH_SIZE_CONFIG), 256 * 1024);
    tuning.put(producerPrefix(ProducerConfig.COMPRESSION_TYPE_CONFIG), "lz4");
    addMemory(tuning, memory);
    addFailover(tuning);
    return new StreamsConfig(cluster.clientSettings(tuning, required));
  }

  private static void addMemory(Map<String, Object> tuning, Memory memory) {
    tuning.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
    tuning.put(StreamsConfig.STATESTORE_UNCOMMITTED_MAX_BYTES_CONFIG, memory.uncommittedBytes());
    tuning.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, RECORDS_PER_POLL);
    tuning.put(consumerPrefix(ConsumerConfig.FETCH_MAX_BYTES_CONFIG), memory.fetchBytes());
    tuning.put(producerPrefix(ProducerConfig.BUFFER_MEMORY_CONFIG), memory.sendBytes());
  }

  private static void addFailover(Map<String, Object> tuning) {
    tuning.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, SESSION_MILLIS);
    tuning.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, SESSION_MILLIS / 6);
    tuning.put(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 60_000);
    tuning.put(StreamsConfig.REQUEST_TIMEOUT_MS_CONFIG, 10_000);
    tuning.put(
        producerPrefix(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG),
        (int) TRANSACTION_TIMEOUT.toMillis());
    tuning.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 60_000);
    // A task moves to a process that lacks no more than a second's restoring. Others warm up first,
    // and are looked at as often as Streams allows.
    tuning.put(StreamsConfig.ACCEPTABLE_RECOVERY_LAG_CONFIG, 200_000);
    tuning.put(StreamsConfig.PROBING_REBALANCE_INTERVAL_MS_CONFIG, 60_000);
  }
}
