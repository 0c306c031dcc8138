package io.freshet.topology.dataflow;

import static java.util.Objects.requireNonNull;

import io.freshet.core.store.Store;
import io.freshet.core.value.Bytes;
import io.freshet.log.frame.Message;
import io.freshet.topology.operator.Operator;
import io.freshet.topology.operator.Remainder;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.Inbox;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The operators of one level in one partition. They work on one epoch at a time, in order. */
final class Level {
  private record Placed(Dataflow dataflow, Node node) {
    Operator operator() {
      return requireNonNull(node.operator);
    }
  }

  private final int number;
  private final Store store;
  private final Inbox inbox;
  private final Frontier frontier;
  private final boolean firstPartition;

  /** The operators that have yet to hear of the open epoch's end. After a restart, that is all. */
  private final Set<Placed> touched = new LinkedHashSet<>();

  Level(int number, Store store, Inbox inbox, Frontier frontier, boolean firstPartition) {
    this.number = number;
    this.store = store;
    this.inbox = inbox;
    this.frontier = frontier;
    this.firstPartition = firstPartition;
  }

  void add(Dataflow dataflow, Node node) {
    touched.add(new Placed(dataflow, node));
  }

  void remove(Dataflow dataflow) {
    touched.removeIf(placed -> placed.dataflow() == dataflow);
  }

  void receive(Message.Batch batch) {
    // Never ahead of a remainder, which is at the head of the open epoch.
    inbox.add(number, Math.max(batch.epoch(), open()), batch);
  }

  long heldBytes() {
    long bytes = 0;
    for (Placed placed : touched) {
      bytes += placed.operator().heldBytes();
    }
    return bytes;
  }

  /** Has the operators store and emit what they hold in memory. */
  void save(Fuel fuel) {
    for (Placed placed : touched) {
      if (placed.operator().heldBytes() > 0) {
        placed
            .dataflow()
            .guard(
                open(),
                () -> {
                  OperatorCall call =
                      new OperatorCall(
                          placed.dataflow(), placed.node(), store, fuel, firstPartition);
                  placed.operator().save(call);
                  call.finish(open());
                });
      }
    }
  }

  /** Does one thing, and returns whether there was one to do. */
  boolean step(Map<Long, Dataflow> dataflows, Fuel fuel) {
    long next = inbox.firstEpoch(number);
    if (next <= open()) {
      Message.Batch batch = (Message.Batch) inbox.first(number);
      Dataflow dataflow = dataflows.get(batch.generation());
      AtomicReference<Message.@Nullable Batch> rest = new AtomicReference<>();
      if (dataflow != null && dataflow.fault() == null) {
        dataflow.guard(open(), () -> rest.set(apply(dataflow, batch, fuel)));
      }
      inbox.finishFirst(number, rest.get());
      return true;
    }
    long whole = frontier.closedEverywhere(number - 1);
    if (whole < open()) {
      return false;
    }
    if (touched.isEmpty()) {
      frontier.close(number, Math.min(whole, next - 1));
    } else {
      Placed placed = touched.iterator().next();
      touched.remove(placed);
      placed.dataflow().guard(open(), () -> endEpoch(placed, fuel));
    }
    return true;
  }

  private Message.@Nullable Batch apply(Dataflow dataflow, Message.Batch batch, Fuel fuel) {
    Node node = dataflow.node(batch.node());
    add(dataflow, node);
    OperatorCall call = new OperatorCall(dataflow, node, store, fuel, firstPartition);
    Bytes cursor = batch.cursor();
    Remainder rest =
        requireNonNull(node.operator)
            .apply(batch.input(), batch.rows(), cursor == null ? null : cursor.array(), call);
    call.finish(open());
    return rest == null
        ? null
        : new Message.Batch(
            open(), batch.generation(), batch.node(), batch.input(), rest.batch(), rest.cursor());
  }

  private void endEpoch(Placed placed, Fuel fuel) {
    OperatorCall call =
        new OperatorCall(placed.dataflow(), placed.node(), store, fuel, firstPartition);
    if (!placed.operator().endEpoch(call)) {
      touched.add(placed);
    }
    call.finish(open());
  }

  private long open() {
    return frontier.closed(number) + 1;
  }
}
