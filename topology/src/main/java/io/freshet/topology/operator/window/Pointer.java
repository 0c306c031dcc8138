package io.freshet.topology.operator.window;

import io.freshet.core.store.Keys;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A place between rows that keeps a distance, in rows or in groups of peers, from another. */
final class Pointer {
  /** More rows than a partition can have, and few enough to be added to without overflow. */
  private static final long FARTHEST = Long.MAX_VALUE / 4;

  private final SortedRows rows;
  private final boolean peers;
  private byte[] bound;

  /** How many units it has yet to pass. Below zero, it lies before the partition's start. */
  private long owed;

  Pointer(Checkpoint.Reader state, SortedRows rows, boolean peers) {
    this.rows = rows;
    this.peers = peers;
    this.bound = state.readKey();
    this.owed = state.in.readLong();
  }

  void write(Checkpoint.Writer state) {
    state.writeKey(bound).out.writeLong(owed);
  }

  /** A key above the rows passed and below the others. */
  byte[] bound() {
    return bound;
  }

  void owe(long units) {
    owed += Math.max(-FARTHEST, Math.min(FARTHEST, units));
  }

  boolean hasArrived() {
    return owed == 0 && !isAtStart();
  }

  /** The row that it passed last, if it counts rows and is where it should be. */
  SortedRows.@Nullable Entry row() {
    return hasArrived() ? rows.at(Arrays.copyOf(bound, bound.length - 1)) : null;
  }

  /** Passes one unit that it owes and that starts below a limit; false if there is none. */
  boolean step(byte[] limit) {
    if (owed > 0) {
      SortedRows.Entry next = rows.next(bound, limit);
      if (next == null) {
        return false;
      }
      bound = peers ? next.endOfPeers() : Keys.after(next.key);
      rows.extendReach(bound);
      owed--;
      return true;
    }
    if (owed == 0 || isAtStart()) {
      return false;
    }
    SortedRows.Entry earlier = rows.lastBelow(Arrays.copyOf(bound, bound.length - 1));
    bound = earlier == null ? SortedRows.START : Keys.after(earlier.key);
    owed++;
    return true;
  }

  private boolean isAtStart() {
    return Arrays.equals(bound, SortedRows.START);
  }
}
