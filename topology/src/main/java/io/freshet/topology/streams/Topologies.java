package io.freshet.topology.streams;

import io.freshet.core.store.Store;
import io.freshet.log.frame.Message;
import io.freshet.log.split.SplittingStore;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.Topics;
import io.freshet.topology.dataflow.Worker;
import io.freshet.topology.mirror.Mirror;
import io.freshet.topology.mirror.MirrorWithWorker;
import io.freshet.topology.task.Exchange;
import io.freshet.topology.task.Space;
import io.freshet.topology.task.Task;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.state.Stores;

/** The one fixed topology. Views are data in it, so no change to them renames a store. */
final class Topologies {
  private static final String MIRROR = "mirror";
  private static final String WORKER = "worker";
  private static final String TO_RESUME = "to-resume";
  static final String TO_DELTAS = "to-deltas";
  private static final String MIRROR_TO_EXCHANGE = "mirror-to-exchange";
  private static final String WORKER_TO_EXCHANGE = "worker-to-exchange";
  private static final String MIRROR_STORE = "mirror";

  private final Topics topics;
  private final int partitions;
  private final String operatorStore;
  private final Topology topology = new Topology();

  private Topologies(Topics topics) {
    this.topics = topics;
    this.partitions = topics.partitions();
    this.operatorStore = "operators-" + partitions;
  }

  static Topology build(Topics topics, Fetches.Last fetched) {
    return new Topologies(topics).assemble(fetched);
  }

  private Topology assemble(Fetches.Last fetched) {
    topology.addSource("changes", topics.changes(), topics.resume());
    topology.addProcessor(MIRROR, () -> new TaskProcessor(this::mirror, fetched), "changes");
    addStore(MIRROR_STORE, MIRROR);
    addSink(TO_RESUME, topics.resume(), MIRROR);
    if (partitions == 1) {
      addStore(operatorStore, MIRROR);
      addDeltasSink(MIRROR);
      return topology;
    }
    addSink(MIRROR_TO_EXCHANGE, topics.exchange(), MIRROR);
    // A later layout's exchange is made while the group runs, when no first offset can be set.
    topology.addSource(AutoOffsetReset.earliest(), "exchange", topics.exchange());
    topology.addProcessor(WORKER, () -> new TaskProcessor(this::worker, fetched), "exchange");
    addStore(operatorStore, WORKER);
    addSink(WORKER_TO_EXCHANGE, topics.exchange(), WORKER);
    addDeltasSink(WORKER);
    return topology;
  }

  private TaskProcessor.Wiring mirror(ProcessorContext<byte[], byte[]> context) {
    Outbox outbox = new Outbox(context, Address.MIRROR);
    Store store = open(context, MIRROR_STORE);
    Task task =
        partitions == 1
            ? new MirrorWithWorker(store, open(context, operatorStore), outbox::toGroup)
            : new Mirror(
                partitions, store, (to, message) -> outbox.toTask(MIRROR_TO_EXCHANGE, to, message));
    return new TaskProcessor.Wiring(
        task, store, outbox, () -> outbox.toTask(TO_RESUME, 0, new Message.Resume()));
  }

  private TaskProcessor.Wiring worker(ProcessorContext<byte[], byte[]> context) {
    int partition = context.taskId().partition();
    Outbox outbox = new Outbox(context, partition);
    Store store = open(context, operatorStore);
    Exchange exchange = (to, message) -> outbox.toTask(WORKER_TO_EXCHANGE, to, message);
    Task task = new Worker(partition, partitions, store, exchange, outbox::toGroup);
    return new TaskProcessor.Wiring(
        task, store, outbox, () -> exchange.send(partition, new Message.Resume()));
  }

  private static Store open(ProcessorContext<byte[], byte[]> context, String name) {
    Store store = new SplittingStore(new StreamsStore(context.getStateStore(name)));
    Space.checkFormat(store);
    return store;
  }

  private void addStore(String name, String processor) {
    topology.addStateStore(
        Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore(name), Serdes.ByteArray(), Serdes.ByteArray())
            .withCachingDisabled()
            .withLoggingEnabled(
                Map.of(TopicConfig.SEGMENT_BYTES_CONFIG, String.valueOf(TopicAdmin.SEGMENT_BYTES))),
        processor);
  }

  private void addDeltasSink(String processor) {
    TopicNameExtractor<byte[], byte[]> byAddress =
        (key, value, context) -> topics.deltas(Address.of(key).receiver());
    topology.addSink(TO_DELTAS, byAddress, processor);
  }

  @SuppressWarnings({
    "deprecation",
    "removal"
  }) // The partitioner's one abstract method is deprecated.
  private void addSink(String name, String topic, String processor) {
    StreamPartitioner<byte[], byte[]> byAddress =
        (unused, key, value, count) -> Optional.of(Set.of(Address.of(key).receiver()));
    topology.addSink(name, topic, byAddress, processor);
  }
}
