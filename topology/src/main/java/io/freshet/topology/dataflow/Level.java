package io.freshet.topology.dataflow;

import static java.util.Objects.requireNonNull;

import io.freshet.core.store.Store;
import io.freshet.core.value.Bytes;
import io.freshet.log.frame.Message;
import io.freshet.topology.operator.Operator;
import io.freshet.topology.operator.Remainder;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.Inbox;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The operators of one level in one partition. They work on one epoch at a time, in order. */
final class Level {
  private record Placed(Dataflow dataflow, Node node) {
    Operator operator() {
      return requireNonNull(node.operator);
    }

    long heldBytes() {
      return operator().heldBytes();
    }
  }

  private final int number;
  private final Store store;
  private final Inbox inbox;
  private final Frontier frontier;
  private final boolean firstPartition;

  /** The operators that have yet to hear of the open epoch's end. After a restart, that is all. */
  private final Set<Placed> touched = new LinkedHashSet<>();

  /** What those hold in memory. */
  private long heldBytes;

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
    heldBytes = touched.stream().mapToLong(Placed::heldBytes).sum();
  }

  void receive(Message.Batch batch) {
    // Never ahead of a remainder, which is at the head of the open epoch.
    inbox.add(number, Math.max(batch.epoch(), open()), batch);
  }

  long heldBytes() {
    return heldBytes;
  }

  /** Has the operators store and emit what they hold in memory. */
  void save(Fuel fuel) {
    for (Placed placed : touched) {
      if (placed.heldBytes() > 0) {
        call(placed, fuel, placed.operator()::save);
      }
    }
  }

  /** The same for the one that holds most. The small ones gain most from holding on. */
  void saveLargest(Fuel fuel) {
    Placed largest = Collections.max(touched, Comparator.comparingLong(Placed::heldBytes));
    call(largest, fuel, largest.operator()::save);
  }

  /** Does one thing, and returns whether there was one to do. */
  boolean step(Map<Long, Dataflow> dataflows, Fuel fuel) {
    long next = inbox.firstEpoch(number);
    if (next <= open()) {
      Message.Batch batch = (Message.Batch) inbox.first(number);
      Dataflow dataflow = dataflows.get(batch.generation());
      AtomicReference<Message.@Nullable Batch> rest = new AtomicReference<>();
      if (dataflow != null && dataflow.fault() == null) {
        Placed placed = new Placed(dataflow, dataflow.node(batch.node()));
        touched.add(placed);
        call(placed, fuel, call -> rest.set(apply(placed.operator(), batch, call)));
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
      call(
          placed,
          fuel,
          call -> {
            if (!placed.operator().endEpoch(call)) {
              touched.add(placed);
            }
          });
    }
    return true;
  }

  private Message.@Nullable Batch apply(Operator operator, Message.Batch batch, OperatorCall call) {
    Bytes cursor = batch.cursor();
    Remainder rest =
        operator.apply(batch.input(), batch.rows(), cursor == null ? null : cursor.array(), call);
    return rest == null
        ? null
        : new Message.Batch(
            open(), batch.generation(), batch.node(), batch.input(), rest.batch(), rest.cursor());
  }

  /** Has an operator do something, and sends on what it emits. */
  private void call(Placed placed, Fuel fuel, Consumer<OperatorCall> work) {
    long before = placed.heldBytes();
    placed
        .dataflow()
        .guard(
            open(),
            () -> {
              OperatorCall call =
                  new OperatorCall(placed.dataflow(), placed.node(), store, fuel, firstPartition);
              work.accept(call);
              call.finish(open());
            });
    heldBytes += placed.heldBytes() - before;
  }

  private long open() {
    return frontier.closed(number) + 1;
  }
}
