package io.freshet.topology.task;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import java.nio.ByteBuffer;

/** The parts of a task's store. Each key starts with its part's byte, which is stored format. */
public enum Space {
  FORMAT(0),
  COUNTERS(1),
  INBOX(2),
  GENERATIONS(3),
  TABLES(4),
  FILLS(5),
  SWEEPS(6),
  FRAGMENTS(7),
  /** The rows of each table, or the operators' state of each generation, under its id. */
  OWNED(8),
  GROUPS(9);

  private static final long FORMAT_VERSION = 1;

  private final byte prefix;

  Space(int prefix) {
    this.prefix = (byte) prefix;
  }

  public Store of(Store store) {
    return new PrefixedStore(store, new byte[] {prefix});
  }

  /** What the keys of one table's or generation's state start with. */
  public static byte[] ownedBy(long id) {
    return ByteBuffer.allocate(1 + Integer.BYTES)
        .put(OWNED.prefix)
        .putInt(Math.toIntExact(id))
        .array();
  }

  /** Refuses a store of another format, and stamps a new one. */
  public static void checkFormat(Store store) {
    Cell stamp = new Cell(FORMAT.of(store), 0);
    Row format = stamp.get();
    if (format != null && !format.equals(Row.of(FORMAT_VERSION))) {
      throw new FreshetException(
          ErrorCode.FORMAT_UNKNOWN,
          "the pipeline's state has format " + format.get(0) + ", which this release cannot read",
          "Run the release of Freshet that wrote it, or a later one.");
    }
    stamp.set(Row.of(FORMAT_VERSION));
  }
}
