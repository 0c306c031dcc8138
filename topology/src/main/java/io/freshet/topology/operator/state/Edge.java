package io.freshet.topology.operator.state;

import io.freshet.core.store.Keys;
import io.freshet.topology.operator.OperatorContext;
import java.util.Arrays;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;

/**
 * A place in a {@link Bag} that knows how many rows lie before it. It may lie between two copies of
 * one row. Told of every change, it finds the n-th row again at a cost of the distance that this
 * row has moved.
 */
public final class Edge {
  private final Bag bag;

  // Before the edge lie all entries below the key, and some but not all copies of the one at it.
  private byte[] key;
  private long copies;
  private long count;

  /** Reads an edge. In a new bag it lies at the given key. */
  public Edge(Bag bag, StateReader in, byte[] initially) {
    byte[] stored = in.readBytes();
    this.bag = bag;
    this.key = stored.length == 0 ? initially : stored;
    this.copies = in.readLong();
    this.count = in.readLong();
  }

  public void write(StateWriter out) {
    out.writeBytes(key).writeLong(copies).writeLong(count);
  }

  /** How many rows lie before the edge. */
  public long count() {
    return count;
  }

  /** Notes that weight was added to an entry, and returns how much of it fell before the edge. */
  public long changed(Bag.Entry before, long weight) {
    int side = Arrays.compareUnsigned(before.key(), key);
    long gain = side < 0 ? weight : 0;
    if (side == 0) {
      long left = before.weight() + weight;
      gain = Math.min(0, left - copies);
      copies += gain;
      if (copies == left) {
        key = Keys.after(key);
        copies = 0;
      }
    }
    count += gain;
    return gain;
  }

  /** The last entry that has a copy before the edge. There must be one. */
  public Bag.Entry last() {
    return bag.lastBelow(reach());
  }

  /** The first entry that has a copy after the edge. There must be one. */
  public Bag.Entry next() {
    return bag.firstFrom(key);
  }

  /** Whether the edge lies before a key that no entry has. */
  public boolean isBefore(byte[] bound) {
    return Arrays.compareUnsigned(key, bound) < 0;
  }

  /**
   * Moves until so many rows lie before the edge. The bag must have that many.
   *
   * @param passed told of the rows that the edge passes, with a negative weight if it goes back
   * @return false if the fuel ran out first
   */
  public boolean moveTo(long target, ObjLongConsumer<Bag.Entry> passed, OperatorContext context) {
    if (count < target) {
      bag.scan(key, bag.end(), entry -> pass(entry, target, passed) && context.hasFuel());
    } else if (count > target) {
      bag.scanBackward(
          bag.start(), reach(), entry -> pass(entry, target, passed) && context.hasFuel());
    }
    return count == target;
  }

  /** Moves in the same way to a key that no entry has. */
  public boolean moveTo(byte[] bound, ObjLongConsumer<Bag.Entry> passed, OperatorContext context) {
    if (Arrays.equals(key, bound)) {
      return true;
    }
    boolean forward = isBefore(bound);
    boolean[] paused = {false};
    Predicate<Bag.Entry> visitor =
        entry -> {
          pass(entry, forward ? Long.MAX_VALUE : 0, passed);
          paused[0] = !context.hasFuel();
          return !paused[0];
        };
    if (forward) {
      bag.scan(key, bound, visitor);
    } else {
      bag.scanBackward(bound, reach(), visitor);
    }
    if (!paused[0]) {
      key = bound;
      copies = 0;
    }
    return !paused[0];
  }

  private byte[] reach() {
    return copies > 0 ? Keys.after(key) : key;
  }

  /** Moves through the next entry toward the target, and returns whether there is further to go. */
  private boolean pass(Bag.Entry entry, long target, ObjLongConsumer<Bag.Entry> passed) {
    int side = Arrays.compareUnsigned(entry.key(), key);
    long before = side == 0 ? copies : side < 0 ? entry.weight() : 0;
    long step = Math.max(-before, Math.min(entry.weight() - before, target - count));
    boolean whole = before + step == entry.weight();
    key = whole ? Keys.after(entry.key()) : entry.key();
    copies = whole ? 0 : before + step;
    count += step;
    if (step != 0) {
      passed.accept(entry, step);
    }
    return count != target;
  }
}
