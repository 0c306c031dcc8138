package io.freshet.topology.task;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.core.store.Keys;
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
  GROUPS(9),
  LAYOUT(10);

  private static final long FORMAT_VERSION = 3;

  private final byte prefix;

  Space(int prefix) {
    this.prefix = (byte) prefix;
  }

  public Store of(Store store) {
    return new PrefixedStore(store, new byte[] {prefix});
  }

  /** A key of this part, as the whole store has it. */
  byte[] key(byte[] within) {
    return Keys.concat(new byte[] {prefix}, within);
  }

  /** What the keys of one table's or generation's state start with. */
  public static byte[] ownedBy(long id) {
    return ByteBuffer.allocate(1 + Integer.BYTES)
        .put(OWNED.prefix)
        .putInt(Math.toIntExact(id))
        .array();
  }

  /**
   * Refuses a store of another format, or one that has lost its beginning: the stamp is written
   * once, before all else. Returns whether the store has been used.
   */
  public static boolean check(Store store) {
    Row format = new Cell(FORMAT.of(store), 0).get();
    if (format == null) {
      store.scan(
          new byte[0],
          new byte[] {(byte) 0xFF},
          (key, value) -> {
            throw gap("Kafka has lost the beginning of the topology's state");
          });
    }
    if (format != null && !format.equals(Row.of(FORMAT_VERSION))) {
      throw new FreshetException(
          ErrorCode.FORMAT_UNKNOWN,
          "the pipeline's state has format " + format.get(0) + ", which this release cannot read",
          "Run the release of Freshet that wrote it, or a later one.");
    }
    return format != null;
  }

  public static void stamp(Store store) {
    new Cell(FORMAT.of(store), 0).set(Row.of(FORMAT_VERSION));
  }

  public static FreshetException gap(String what) {
    return new FreshetException(
        ErrorCode.GAP,
        what,
        "The views must be loaded again. Let nothing else delete or trim the pipeline's topics, or change its group's offsets.");
  }
}
