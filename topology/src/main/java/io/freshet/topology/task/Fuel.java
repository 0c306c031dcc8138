package io.freshet.topology.task;

import org.jspecify.annotations.Nullable;

/**
 * A budget of work, in store accesses and rows. It keeps a Streams transaction short and the rows
 * in memory few, whatever one change leads to.
 */
public final class Fuel {
  private static final int BYTES_PER_UNIT = 512;
  private static final int PIECES = 10;

  private final @Nullable Fuel whole;
  private final long size;
  private long left;

  public Fuel(long size) {
    this(size, null);
  }

  private Fuel(long size, @Nullable Fuel whole) {
    this.size = size;
    this.left = size;
    this.whole = whole;
  }

  /** A tenth of this budget, for one step. What it burns is gone from this one too. */
  public Fuel piece() {
    return new Fuel(Math.max(1, size / PIECES), this);
  }

  public boolean isLeft() {
    return left > 0;
  }

  /** The budget of which this is a piece, or else this one. */
  public Fuel whole() {
    return whole == null ? this : whole.whole();
  }

  /** Pays for passing on so many rows. */
  public void burnRows(int rows) {
    burn((long) rows * BYTES_PER_UNIT);
  }

  /** Pays for handling one thing of the given size. */
  public void burn(long bytes) {
    left -= 1 + bytes / BYTES_PER_UNIT;
    if (whole != null) {
      whole.burn(bytes);
    }
  }
}
