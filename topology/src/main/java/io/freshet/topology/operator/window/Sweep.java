package io.freshet.topology.operator.window;

import io.freshet.core.row.Row;
import io.freshet.core.store.Keys;
import io.freshet.core.value.Type;
import io.freshet.topology.operator.OperatorContext;
import io.freshet.topology.operator.state.Outcome;
import io.freshet.topology.operator.state.Pace;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Brings a partition's output up to date, in small steps between which it can be put away.
 *
 * <p>Each row keeps a checkpoint: the state of all {@link Tracker trackers} after it, and their
 * reach, which is how far ahead they had read. For the first {@link DirtyKeys dirty key}, the sweep
 * seeks back to the last row whose reach stops short of it, and goes on from that row's checkpoint.
 * It stops at a row whose checkpoint comes out as it was, provided that no tracker will read again
 * where a dirty key has been: from there to the next dirty key's reach, all rows would come out as
 * they were.
 */
final class Sweep {
  private enum Phase {
    IDLE,
    SEEKING,
    BETWEEN_ROWS,
    AT_ROW
  }

  /** In the order of their stored numbers. */
  private static final List<Phase> PHASES =
      List.of(Phase.IDLE, Phase.SEEKING, Phase.BETWEEN_ROWS, Phase.AT_ROW);

  private final WindowFunctions functions;
  private final List<Type> types;
  private final SortedRows rows;
  private final DirtyKeys dirtyKeys;
  private final Outcome totals;
  private final OperatorContext context;

  private Phase phase;

  /** Whether it must pass every row, because the dirty keys do not tell all that has changed. */
  private boolean whole;

  /** The key of the row that it is at or has passed, or the key below which it seeks. */
  private byte[] position;

  private byte[] lastDirty;
  private List<Tracker> trackers = List.of();

  /**
   * @param saved what {@link #toBytes} gave, or null to begin
   * @param whole whether one that begins must pass every row
   */
  Sweep(
      WindowFunctions functions,
      List<Type> types,
      WindowOperator.Partition partition,
      byte @Nullable [] saved,
      boolean whole,
      OperatorContext context) {
    this.functions = functions;
    this.types = types;
    this.rows = partition.rows;
    this.dirtyKeys = partition.dirtyKeys;
    this.totals = partition.sweptTotals;
    this.context = context;
    StateReader in = new StateReader(saved);
    this.phase = PHASES.get(in.readInt());
    this.whole = in.readBoolean();
    this.position = in.readBytes();
    this.lastDirty = in.readBytes();
    if (saved == null && whole) {
      this.whole = true;
      startAfter(SortedRows.START, null);
    } else if (phase == Phase.BETWEEN_ROWS || phase == Phase.AT_ROW) {
      restore(in.readBytes());
    }
    if (lastDirty.length > 0) {
      dirtyKeys.skipTo(lastDirty);
    }
  }

  byte[] toBytes() {
    StateWriter out = new StateWriter().writeLong(PHASES.indexOf(phase)).writeBoolean(whole);
    return out.writeBytes(position).writeBytes(lastDirty).writeBytes(checkpoint()).toBytes();
  }

  /** Returns false if the fuel ran out first. */
  boolean run(Pace pace) {
    do {
      switch (phase) {
        case IDLE -> {
          if (dirtyKeys.isEmpty()) {
            return true;
          }
          position = dirtyKeys.first();
          phase = Phase.SEEKING;
        }
        case SEEKING -> seek();
        case BETWEEN_ROWS -> advance();
        case AT_ROW -> work();
      }
    } while (pace.allowsMoreAfter(1));
    return false;
  }

  private void seek() {
    byte[] dirty = dirtyKeys.first();
    boolean[] exhausted = {true};
    rows.slowDown();
    rows.scanBackward(
        position,
        entry -> {
          position = entry.key;
          if (entry.emitted != null && !SortedRows.isBelow(dirty, reachOf(entry))) {
            startAfter(entry.key, entry.checkpoint);
          }
          exhausted[0] = phase == Phase.SEEKING && context.hasFuel();
          return exhausted[0];
        });
    if (exhausted[0]) {
      startAfter(SortedRows.START, null);
    }
  }

  /** Clears one dirty key that lies before the next row, or else turns to that row. */
  private void advance() {
    SortedRows.Entry next = rows.next(Keys.after(position), SortedRows.END);
    if (SortedRows.isBelow(
        dirtyKeys.first(), next == null ? SortedRows.END : Keys.after(next.key))) {
      lastDirty = dirtyKeys.first();
      dirtyKeys.removeFirst();
    } else if (next == null) {
      whole = false;
      phase = Phase.IDLE;
    } else {
      position = next.key;
      trackers.forEach(tracker -> tracker.arrive(next));
      phase = Phase.AT_ROW;
    }
  }

  private void work() {
    SortedRows.Entry current = rows.at(position);
    for (Tracker tracker : trackers) {
      if (tracker.step(current)) {
        return;
      }
    }
    Outcome outcome = totals.error() != null ? totals : Outcome.of(() -> values(current));
    byte[] checkpoint = checkpoint();
    boolean sameOutcome = outcome.equals(current.emitted);
    boolean sameState = Arrays.equals(checkpoint, current.checkpoint);
    if (!sameOutcome) {
      if (current.emitted != null) {
        current.emitted.emit(current.row, types, -1, context);
      }
      outcome.emit(current.row, types, 1, context);
    }
    if (!sameOutcome || !sameState) {
      current.save(outcome, checkpoint);
    }
    phase = sameState && !whole && isClearOfDirtyKeys() ? Phase.IDLE : Phase.BETWEEN_ROWS;
  }

  private boolean isClearOfDirtyKeys() {
    return !SortedRows.isBelow(dirtyKeys.first(), rows.reach())
        && trackers.stream().allMatch(tracker -> SortedRows.isBelow(lastDirty, tracker.floor()));
  }

  private Row values(SortedRows.Entry current) {
    @Nullable Object[] values = new Object[trackers.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = trackers.get(i).value(current);
    }
    return Row.of(values);
  }

  private void startAfter(byte[] key, byte @Nullable [] checkpoint) {
    position = key;
    phase = Phase.BETWEEN_ROWS;
    restore(checkpoint);
  }

  private void restore(byte @Nullable [] checkpoint) {
    Checkpoint.Reader state = new Checkpoint.Reader(position, checkpoint);
    rows.setReach(state.readKey());
    trackers = functions.open(state, rows, totals);
  }

  private byte[] checkpoint() {
    Checkpoint.Writer state = new Checkpoint.Writer(position).writeKey(rows.reach());
    trackers.forEach(tracker -> tracker.write(state));
    return state.out.toBytes();
  }

  private static byte[] reachOf(SortedRows.Entry entry) {
    return new Checkpoint.Reader(entry.key, entry.checkpoint).readKey();
  }
}
