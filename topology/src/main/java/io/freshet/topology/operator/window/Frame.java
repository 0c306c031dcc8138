package io.freshet.topology.operator.window;

import io.freshet.sql.plan.WindowCall;
import org.jspecify.annotations.Nullable;

/** The rows around the current one, as two keys that only move forward. */
final class Frame {
  private final boolean peers;
  private final @Nullable Pointer start;
  private final @Nullable Pointer end;
  private byte[] endOfPeers = SortedRows.START;

  Frame(WindowCall.Frame frame, Checkpoint.Reader state, SortedRows rows) {
    this.peers = frame.peers();
    if (peers) {
      endOfPeers = state.readKey();
    }
    this.start = pointer(frame.start(), state, rows);
    this.end = pointer(frame.end(), state, rows);
    if (start != null && state.isNew) {
      // A frame starts where the unit before its first one ends.
      start.owe(-1);
    }
    if (end == null) {
      rows.extendReach(SortedRows.END);
    }
  }

  private @Nullable Pointer pointer(
      @Nullable Long offset, Checkpoint.Reader state, SortedRows rows) {
    if (offset == null) {
      return null;
    }
    Pointer pointer = new Pointer(state, rows, peers);
    if (state.isNew) {
      pointer.owe(offset);
    }
    return pointer;
  }

  void write(Checkpoint.Writer state) {
    if (peers) {
      state.writeKey(endOfPeers);
    }
    if (start != null) {
      start.write(state);
    }
    if (end != null) {
      end.write(state);
    }
  }

  void arrive(SortedRows.Entry current) {
    if (peers) {
      if (SortedRows.isBelow(current.key, endOfPeers)) {
        return;
      }
      endOfPeers = current.endOfPeers();
    }
    if (start != null) {
      start.owe(1);
    }
    if (end != null) {
      end.owe(1);
    }
  }

  /** Moves one of the two keys by one unit; false if both are in place. */
  boolean step() {
    return (end != null && end.step(SortedRows.END))
        || (start != null && start.step(SortedRows.END));
  }

  /** Whether rows ever leave the frame. */
  boolean slides() {
    return start != null;
  }

  byte[] start() {
    return start == null ? SortedRows.START : SortedRows.least(start.bound(), end());
  }

  byte[] end() {
    return end == null ? SortedRows.END : end.bound();
  }

  /** The key from which rows are yet to enter or leave the frame. */
  byte[] floor() {
    return slides() ? start() : end();
  }
}
