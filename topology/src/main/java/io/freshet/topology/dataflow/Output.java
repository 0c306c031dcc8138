package io.freshet.topology.dataflow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.Inbox;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The last stage, in the first partition. It puts all partitions' deltas in epoch order, so that
 * the sink writer reads one plain sequence, and it keeps each generation's error rows.
 */
final class Output {
  private static final long LANE = 0;

  /** The ends of epochs wait apart, because other partitions' rows may arrive after them. */
  private static final long ENDS_LANE = Integer.MAX_VALUE;

  private final Store store;
  private final Inbox inbox;
  private final Frontier frontier;
  private final GroupLogs logs;
  private final Map<Long, Optional<String>> firstErrors = new HashMap<>();

  Output(Store store, Inbox inbox, Frontier frontier, DeltaLogs logs) {
    this.store = store;
    this.inbox = inbox;
    this.frontier = frontier;
    this.logs = new GroupLogs(store, logs);
  }

  /** Takes a generation's Start, or a batch of its rows or errors. */
  void receive(long epoch, Message message) {
    inbox.add(LANE, epoch, message);
  }

  void receive(Message.EpochEnd end) {
    inbox.add(ENDS_LANE, end.epoch(), end);
  }

  void forget(long generation) {
    firstErrors.remove(generation);
  }

  /** Does one thing, and returns whether there was one to do. */
  boolean step(Function<Long, @Nullable PlannedGeneration> installed, Fuel fuel) {
    long open = frontier.outputClosed() + 1;
    if (inbox.firstEpoch(LANE) <= open) {
      Message message = inbox.first(LANE);
      inbox.finishFirst(LANE, null);
      if (message instanceof Message.Start start) {
        PlannedGeneration generation = installed.apply(start.generation().id());
        if (generation != null) {
          logs.append(generation, start);
        }
      } else {
        Message.Batch batch = (Message.Batch) message;
        PlannedGeneration generation = installed.apply(batch.generation());
        if (generation != null) {
          take(generation, batch, fuel);
        }
      }
      return true;
    }
    if (frontier.closedEverywhere(frontier.depth()) < open) {
      return false;
    }
    Message.EpochEnd end = (Message.EpochEnd) inbox.first(ENDS_LANE);
    inbox.finishFirst(ENDS_LANE, null);
    fuel.burn(0);
    logs.end(
        new Message.EpochEnd(
            end.epoch(), end.commit(), end.generations().stream().map(this::withError).toList()),
        id -> requireNonNull(installed.apply(id)));
    frontier.closeOutput(end.epoch());
    return true;
  }

  private void take(PlannedGeneration generation, Message.Batch batch, Fuel fuel) {
    batch.rows().forEach(row -> fuel.burn(row.row().footprint()));
    if (batch.input() == Dataflow.ROWS) {
      logs.append(generation, new Message.Deltas(batch.generation(), batch.rows()));
      return;
    }
    Store errors = errorsOf(batch.generation());
    for (WeightedRow error : batch.rows()) {
      byte[] key = String.valueOf(error.row().get(0)).getBytes(UTF_8);
      byte[] stored = errors.get(key);
      long weight = error.weight() + (stored == null ? 0 : Keys.toLong(stored, 0));
      if (weight == 0) {
        errors.delete(key);
      } else {
        errors.put(key, Keys.ofLong(weight));
      }
    }
    forget(batch.generation());
  }

  private Message.Standing withError(Message.Standing standing) {
    if (!standing.filled() || standing.error() != null) {
      return standing;
    }
    Optional<String> error = firstErrors.computeIfAbsent(standing.generation(), this::firstError);
    return new Message.Standing(standing.generation(), true, error.orElse(null));
  }

  private Optional<String> firstError(long generation) {
    List<String> found = new ArrayList<>();
    // No text in UTF-8 starts with 0xFF.
    errorsOf(generation)
        .scan(
            new byte[0],
            new byte[] {(byte) 0xFF},
            (key, weight) -> !found.add(new String(key, UTF_8)));
    return found.stream().findFirst();
  }

  private Store errorsOf(long generation) {
    return OperatorCall.stateOf(store, generation, Dataflow.OUTPUT);
  }
}
