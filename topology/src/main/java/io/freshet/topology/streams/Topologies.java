package io.freshet.topology.streams;

import io.freshet.core.store.Store;
import io.freshet.log.frame.Message;
import io.freshet.log.split.SplittingStore;
import io.freshet.log.topic.Topics;
import io.freshet.topology.dataflow.Worker;
import io.freshet.topology.mirror.Mirror;
import io.freshet.topology.mirror.MirrorWithWorker;
import io.freshet.topology.task.Exchange;
import io.freshet.topology.task.Space;
import io.freshet.topology.task.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.apache.kafka.streams.processor.api.ProcessorContext;

/** The one fixed topology. Views are data in it, so no change to them renames a store. */
final class Topologies {
  private static final String MIRROR = "mirror";
  private static final String WORKER = "worker";
  private static final String TO_RESUME = "to-resume";
  static final String TO_DELTAS = "to-deltas";
  private static final String MIRROR_TO_EXCHANGE = "mirror-to-exchange";
  private static final String WORKER_TO_EXCHANGE = "worker-to-exchange";
  private static final String WORKER_TO_MIRROR = "worker-to-mirror";
  private static final String STATE_LOST = "Kafka has lost the topology's state";

  private final Topics topics;
  private final int partitions;
  private final Memory memory;
  private final Inputs inputs;
  private final Transactions transactions;
  private final StateSizes sizes;
  private final Runnable beforeTask;
  private final Topology topology = new Topology();

  private Topologies(
      Topics topics,
      Memory memory,
      Inputs inputs,
      Transactions transactions,
      StateSizes sizes,
      Runnable beforeTask) {
    this.topics = topics;
    this.partitions = topics.partitions();
    this.memory = memory;
    this.inputs = inputs;
    this.transactions = transactions;
    this.sizes = sizes;
    this.beforeTask = beforeTask;
  }

  static Topology build(
      Topics topics,
      Memory memory,
      Inputs inputs,
      Transactions transactions,
      StateSizes sizes,
      Runnable beforeTask) {
    return new Topologies(topics, memory, inputs, transactions, sizes, beforeTask).assemble();
  }

  static String nameOf(TaskId task) {
    return task.subtopology() == 0 ? MIRROR : WORKER + "-" + task.partition();
  }

  private Topology assemble() {
    topology.addSource("changes", topics.changes(), topics.resume());
    topology.addProcessor(MIRROR, () -> processor(this::mirror), "changes");
    addStore(topics.mirrorStore(), MIRROR);
    addSink(TO_RESUME, topics.resume(), MIRROR);
    if (partitions == 1) {
      addStore(topics.operatorStore(), MIRROR);
      addDeltasSink(MIRROR);
      return topology;
    }
    addSink(MIRROR_TO_EXCHANGE, topics.exchange(), MIRROR);
    // A later layout's exchange is made while the group runs, when no first offset can be set.
    topology.addSource(AutoOffsetReset.earliest(), "exchange", topics.exchange());
    topology.addProcessor(WORKER, () -> processor(this::worker), "exchange");
    addStore(topics.operatorStore(), WORKER);
    addSink(WORKER_TO_EXCHANGE, topics.exchange(), WORKER);
    addSink(WORKER_TO_MIRROR, topics.resume(), WORKER);
    addDeltasSink(WORKER);
    return topology;
  }

  private TaskProcessor processor(
      Function<ProcessorContext<byte[], byte[]>, TaskProcessor.Wiring> wire) {
    return new TaskProcessor(
        wire,
        inputs,
        transactions,
        memory.uncommittedBytes() / (partitions == 1 ? 1 : 1 + partitions));
  }

  private TaskProcessor.Wiring mirror(ProcessorContext<byte[], byte[]> context) {
    beforeTask.run();
    Outbox outbox = new Outbox(context, Address.MIRROR);
    List<DurableStore> durable =
        new ArrayList<>(List.of(context.<DurableStore>getStateStore(topics.mirrorStore())));
    if (partitions == 1) {
      durable.add(context.getStateStore(topics.operatorStore()));
    }
    List<Store> stores = durable.stream().map(Topologies::open).toList();
    check(stores.get(0), inputs.wasRead(topics.changes(), 0) || inputs.wasRead(topics.resume(), 0));
    Task task;
    if (partitions == 1) {

      boolean used = Space.check(stores.get(1));
      MirrorWithWorker both =
          new MirrorWithWorker(topics.layout(), stores.get(0), stores.get(1), outbox::toGroup);
      if (both.hasRun() && !used) {
        throw Space.gap(STATE_LOST);
      }
      task = both;
    } else {
      task =
          new Mirror(
              topics.layout(),
              stores.get(0),
              (to, message) -> outbox.toTask(MIRROR_TO_EXCHANGE, to, message));
    }
    return new TaskProcessor.Wiring(
        task, stores, durable, outbox, () -> outbox.toTask(TO_RESUME, 0, new Message.Resume()));
  }

  private TaskProcessor.Wiring worker(ProcessorContext<byte[], byte[]> context) {
    beforeTask.run();
    int partition = context.taskId().partition();
    Outbox outbox = new Outbox(context, partition);
    DurableStore durable = context.getStateStore(topics.operatorStore());
    Store store = open(durable);
    check(store, inputs.wasRead(topics.exchange(), partition));
    Exchange exchange =
        (to, message) -> {
          if (to == Worker.MIRROR) {
            outbox.toTask(WORKER_TO_MIRROR, 0, message);
          } else {
            outbox.toTask(WORKER_TO_EXCHANGE, to, message);
          }
        };
    Task task = new Worker(partition, partitions, store, exchange, outbox::toGroup);
    return new TaskProcessor.Wiring(
        task,
        List.of(store),
        List.of(durable),
        outbox,
        () -> exchange.send(partition, new Message.Resume()));
  }

  private static Store open(DurableStore durable) {
    return new SplittingStore(durable.store());
  }

  /** A store's stamp is committed with its task's first offset, so neither comes alone. */
  private static void check(Store store, boolean inputWasRead) {
    if (Space.check(store) != inputWasRead) {
      throw Space.gap(inputWasRead ? STATE_LOST : "Kafka has lost the topology's offsets");
    }
  }

  private void addStore(String name, String processor) {
    topology.addStateStore(new DurableStore.Builder(name, memory, transactions, sizes), processor);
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
