package io.freshet.topology.dataflow;

import static java.util.Objects.requireNonNull;

import io.freshet.core.store.Store;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import io.freshet.topology.task.Cell;
import io.freshet.topology.task.Exchange;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.Inbox;
import io.freshet.topology.task.Records;
import io.freshet.topology.task.Space;
import io.freshet.topology.task.Sweeper;
import io.freshet.topology.task.Task;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs one partition's share of every generation's operators. */
public final class Worker implements Task {
  /**
   * The mirror's place in the exchange. Its one Progress says how many epochs earlier layouts had,
   * and those that it gets say how many have reached the groups' logs.
   */
  public static final int MIRROR = -1;

  /** Of heap, for what all operators hold in memory between calls. */
  private static final long MOST_HELD_BYTES = 32 << 20;

  /**
   * A generation that this partition runs.
   *
   * @param lastEpoch the last in which it counts; the greatest long until it has ended
   */
  private record Installed(PlannedGeneration planned, long firstEpoch, long lastEpoch) {}

  private final int partition;
  private final int partitions;
  private final Store store;
  private final Exchange exchange;
  private final Inbox inbox;
  private final Frontier frontier;
  private final Output output;
  private final Sweeper sweeper;
  private final Records<Installed> installed;
  private final Map<Long, Dataflow> dataflows = new HashMap<>();
  private final List<Level> levels = new ArrayList<>();
  private Message.Progress reported;
  private long receipted;

  public Worker(int partition, int partitions, Store store, Exchange exchange, DeltaLogs logs) {
    this.partition = partition;
    this.partitions = partitions;
    this.store = store;
    this.exchange = exchange;
    inbox = new Inbox(Space.INBOX.of(store));
    frontier = new Frontier(new Cell(Space.COUNTERS.of(store), 0), partition, partitions);
    output = new Output(store, inbox, frontier, logs);
    sweeper = new Sweeper(store);
    installed = new Records<>(Space.GENERATIONS.of(store), Installed.class);
    reported = frontier.report();
    receipted = frontier.outputClosed();
    deepen(frontier.depth());
    installed.all().forEach(generation -> compile(generation.planned()));
  }

  @Override
  public void receive(Message message) {
    if (message instanceof Message.Batch batch) {
      enqueue(batch);
    } else if (message instanceof Message.Progress progress) {
      frontier.hear(progress);
    } else if (message instanceof Message.EpochEnd end) {
      endEpoch(end);
    } else if (message instanceof Message.Install install) {
      install(install.generation());
    } else {
      throw new IllegalArgumentException("not for a worker: " + message.getClass());
    }
  }

  @Override
  public boolean run(Fuel fuel) {
    advance(fuel);
    for (Level level : levels) {
      if (level.heldBytes() > 0) {
        level.save(fuel);
        advance(fuel);
      }
    }
    return save(fuel) || !fuel.isLeft();
  }

  @Override
  public void advance(Fuel fuel) {
    while (fuel.isLeft() && step(fuel.piece())) {
      if (heldBytes() > MOST_HELD_BYTES) {
        levels.stream()
            .max(Comparator.comparingLong(Level::heldBytes))
            .orElseThrow()
            .saveLargest(fuel);
      }
    }
  }

  @Override
  public long unsavedBytes() {
    return heldBytes() + inbox.unsavedBytes();
  }

  /** Of heap, for what the operators sum up in memory. */
  public long heldBytes() {
    long bytes = 0;
    for (Level level : levels) {
      bytes += level.heldBytes();
    }
    return bytes;
  }

  /** Tidies up a little and saves the state. Returns whether there is more to tidy. */
  private boolean save(Fuel fuel) {
    retire();
    sweeper.step(fuel.piece());
    Message.Progress progress = frontier.report();
    for (int other = 0; other < partitions && !progress.equals(reported); other++) {
      if (other != partition) {
        exchange.send(other, progress);
      }
    }
    reported = progress;
    if (partition == 0 && partitions > 1 && frontier.outputClosed() > receipted) {
      receipted = frontier.outputClosed();
      exchange.send(MIRROR, new Message.Progress(partition, List.of(receipted)));
    }
    frontier.save();
    inbox.save();
    return sweeper.hasWork();
  }

  /** The later stages go first, so that rows leave the inbox before more are made. */
  private boolean step(Fuel fuel) {
    if (partition == 0 && output.step(this::planned, fuel)) {
      return true;
    }
    for (int i = levels.size() - 1; i >= 0; i--) {
      if (levels.get(i).step(dataflows, fuel)) {
        return true;
      }
    }
    return false;
  }

  private @Nullable PlannedGeneration planned(long id) {
    Installed generation = installed.get(id);
    return generation == null ? null : generation.planned();
  }

  private void enqueue(Message.Batch batch) {
    Dataflow dataflow = dataflows.get(batch.generation());
    if (dataflow == null) {
      return; // The generation has ended. An Install always arrives before its first batch.
    }
    if (batch.node() == Dataflow.OUTPUT) {
      // An operator may speak up in an epoch that was already under way at its Install.
      long first = requireNonNull(installed.get(batch.generation())).firstEpoch();
      output.receive(Math.max(batch.epoch(), first), batch);
    } else if (dataflow.fault() == null) {
      levels.get(dataflow.node(batch.node()).level - 1).receive(batch);
    }
  }

  private void endEpoch(Message.EpochEnd end) {
    frontier.closeMirror(end.epoch());
    if (partition == 0) {
      output.receive(end);
    }
    Set<Long> listed = new HashSet<>();
    end.generations().forEach(standing -> listed.add(standing.generation()));
    for (Installed generation : installed.all()) {
      long id = generation.planned().id();
      if (!listed.contains(id) && generation.lastEpoch() == Long.MAX_VALUE) {
        installed.put(
            id, new Installed(generation.planned(), generation.firstEpoch(), end.epoch() - 1));
      }
    }
  }

  private void install(PlannedGeneration planned) {
    long epoch = frontier.closedEverywhere(0) + 1;
    installed.put(planned.id(), new Installed(planned, epoch, Long.MAX_VALUE));
    compile(planned);
    if (partition == 0) {
      output.receive(epoch, new Message.Start(planned.generation()));
    }
  }

  private void compile(PlannedGeneration planned) {
    Dataflow dataflow = new Dataflow(planned, partitions, this::send);
    dataflows.put(planned.id(), dataflow);
    deepen(dataflow.depth());
    dataflow.operators().forEach(node -> levels.get(node.level - 1).add(dataflow, node));
  }

  private void deepen(int depth) {
    frontier.deepen(depth);
    while (levels.size() < depth) {
      levels.add(new Level(levels.size() + 1, store, inbox, frontier, partition == 0));
    }
  }

  private void retire() {
    for (Installed generation : installed.all()) {
      if (generation.lastEpoch() <= frontier.finished()) {
        long id = generation.planned().id();
        Dataflow dataflow = requireNonNull(dataflows.remove(id));
        levels.forEach(level -> level.remove(dataflow));
        output.forget(id);
        installed.remove(id);
        sweeper.add(id);
      }
    }
  }

  /** Keeps this partition's rows for itself out of Kafka. */
  private void send(int to, Message message) {
    if (to == partition) {
      receive(message);
    } else {
      exchange.send(to, message);
    }
  }
}
