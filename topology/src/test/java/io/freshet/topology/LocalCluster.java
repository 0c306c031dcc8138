package io.freshet.topology;

import io.freshet.core.store.MemoryStore;
import io.freshet.core.store.Store;
import io.freshet.log.definition.Layout;
import io.freshet.log.frame.Message;
import io.freshet.log.split.SplittingStore;
import io.freshet.topology.dataflow.DeltaLogs;
import io.freshet.topology.dataflow.Worker;
import io.freshet.topology.mirror.Mirror;
import io.freshet.topology.mirror.MirrorWithWorker;
import io.freshet.topology.task.Exchange;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.Task;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * The topology's tasks on stores in memory, with queues in place of topics. A seeded chance decides
 * which task runs next, how much it hears first, and when it is built anew from its store.
 */
public final class LocalCluster {
  private final Random chance;
  private final long fuel;
  private final List<Host> hosts = new ArrayList<>();
  private final List<MemoryStore> stores = new ArrayList<>();
  private final Store mirror = newStore();
  private final DeltaLogs sink;

  /** One task, and the messages on their way to it. */
  private static final class Host {
    final Supplier<Task> factory;
    final Deque<Message> queue = new ArrayDeque<>();
    Task task;
    boolean unfinished;
    boolean unsaved;

    Host(Supplier<Task> factory) {
      this.factory = factory;
      this.task = factory.get();
    }
  }

  public LocalCluster(int partitions, long fuel, Random chance, DeltaLogs sink) {
    this.chance = chance;
    this.fuel = fuel;
    this.sink = sink;
    build(new Layout(0, partitions));
  }

  /** Stops all tasks where they are, and starts a layout's on the mirror's store and its input. */
  public void switchTo(Layout layout) {
    saveAll();
    Host old = hosts.get(0);
    hosts.clear();
    stores.subList(1, stores.size()).clear();
    build(layout);
    Host next = hosts.get(0);
    next.queue.addAll(old.queue);
    next.unfinished = old.unfinished || next.task.isOwedARun();
  }

  private void build(Layout layout) {
    int partitions = layout.partitions();
    if (partitions == 1) {
      Store operators = newStore();
      hosts.add(new Host(() -> new MirrorWithWorker(layout, mirror, operators, sink)));
      return;
    }
    Exchange exchange = (partition, message) -> hosts.get(1 + partition).queue.add(message);
    hosts.add(new Host(() -> new Mirror(layout, mirror, exchange)));
    for (int i = 0; i < partitions; i++) {
      int partition = i;
      Store operators = newStore();
      hosts.add(new Host(() -> new Worker(partition, partitions, operators, exchange, sink)));
    }
  }

  /** Adds a message to the changes topic. */
  public void send(Message message) {
    hosts.get(0).queue.add(message);
  }

  /** Runs one task once, and returns whether any had something to do. */
  public boolean step() {
    List<Host> ready =
        hosts.stream().filter(host -> host.unfinished || !host.queue.isEmpty()).toList();
    if (ready.isEmpty()) {
      return false;
    }
    Host host = ready.get(chance.nextInt(ready.size()));
    if (chance.nextInt(200) == 0 && !host.unsaved) {
      host.task = host.factory.get();
    }
    for (int heard = chance.nextInt(4); heard > 0 && !host.queue.isEmpty(); heard--) {
      host.task.receive(host.queue.remove());
    }
    if (chance.nextInt(3) == 0) {
      host.task.advance(new Fuel(fuel));
      host.unsaved = true;
      host.unfinished = true;
    } else {
      run(host);
    }
    return true;
  }

  public void settle() {
    boolean busy = true;
    while (busy) {
      busy = step();
    }
  }

  /** Builds every task anew, as after a crash. */
  public void restart() {
    saveAll();
    hosts.forEach(host -> host.task = host.factory.get());
  }

  /** The number of entries in all stores. */
  public int storedEntries() {
    return stores.stream().mapToInt(MemoryStore::size).sum();
  }

  private Store newStore() {
    MemoryStore store = new MemoryStore();
    stores.add(store);
    return new SplittingStore(store);
  }

  private void run(Host host) {
    host.unfinished = host.task.run(new Fuel(fuel));
    host.unsaved = false;
  }

  private void saveAll() {
    hosts.stream().filter(host -> host.unsaved).forEach(this::run);
  }
}
