package io.freshet.topology.operator.state;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * Weighted rows under a prefix of a store, one an entry, in an order that the caller gives.
 *
 * <pre>
 * prefix, order, 0, row      ->  weight, matches, length of the row
 * prefix, order, 1, digest   ->  weight, matches, 0, row               (a long row)
 * </pre>
 */
public final class Bag {
  /** The order of a bag that needs none. */
  public static final byte[] UNORDERED = {};

  private static final int LONGEST_ROW_IN_A_KEY = 400;

  private final Store store;
  private final byte[] prefix;

  public Bag(Store store, byte[] prefix) {
    this.store = store;
    this.prefix = prefix;
  }

  /** A row as it was when it was read. */
  public static final class Entry {
    private final byte[] key;
    private final byte[] encoded;
    private final long weight;
    private final long matches;

    private Entry(byte[] key, byte[] encoded, long weight, long matches) {
      this.key = key;
      this.encoded = encoded;
      this.weight = weight;
      this.matches = matches;
    }

    public byte[] key() {
      return key;
    }

    /** Decodes the row anew. */
    public Row row() {
      return RowCodec.decode(encoded);
    }

    public long weight() {
      return weight;
    }

    /** A count that a join keeps with the row. */
    public long matches() {
      return matches;
    }
  }

  /** A key below all of the bag's. */
  public byte[] start() {
    return prefix;
  }

  /** A key above all of the bag's. */
  public byte[] end() {
    return Keys.endOfPrefix(prefix);
  }

  /** A key below those whose order starts with these bytes, and above all lesser ones. */
  public byte[] startOf(byte[] order) {
    return Keys.concat(prefix, order);
  }

  /** A key above those whose order starts with these bytes, and below all greater ones. */
  public byte[] endOf(byte[] order) {
    return Keys.endOfPrefix(startOf(order));
  }

  public byte[] key(byte[] order, Row row) {
    return key(order, RowCodec.encode(row));
  }

  /** The row's entry, which has no weight if the row is absent. */
  public Entry find(byte[] order, Row row) {
    byte[] encoded = RowCodec.encode(row);
    byte[] key = key(order, encoded);
    StateReader in = new StateReader(store.get(key));
    return new Entry(key, encoded, in.readLong(), in.readLong());
  }

  /** The entry of a row whose weight is known, and that has no matches. It costs no read. */
  public Entry known(byte[] order, Row row, long weight) {
    byte[] encoded = RowCodec.encode(row);
    return new Entry(key(order, encoded), encoded, weight, 0);
  }

  /** Replaces an entry's counts. A row without weight is removed. */
  public void put(Entry entry, long weight, long matches) {
    if (weight == 0) {
      store.delete(entry.key);
      return;
    }
    StateWriter out = new StateWriter().writeLong(weight).writeLong(matches);
    if (entry.encoded.length <= LONGEST_ROW_IN_A_KEY) {
      out.writeLong(entry.encoded.length);
    } else {
      out.writeLong(0).writeBytes(entry.encoded);
    }
    store.put(entry.key, out.toBytes());
  }

  /** Adds to a row's weight, and returns its entry as it was before. */
  public Entry add(byte[] order, Row row, long weight) {
    Entry before = find(order, row);
    put(before, before.weight + weight, before.matches);
    return before;
  }

  /** Visits the entries from one key up to another, for as long as the visitor returns true. */
  public void scan(byte[] from, byte[] to, Predicate<Entry> visitor) {
    store.scan(from, to, (key, value) -> visitor.test(entry(key, value)));
  }

  /** Visits the same entries as {@link #scan}, greatest first. */
  public void scanBackward(byte[] from, byte[] to, Predicate<Entry> visitor) {
    store.scanBackward(from, to, (key, value) -> visitor.test(entry(key, value)));
  }

  /** The first entry from a key on, which must exist. */
  public Entry firstFrom(byte[] key) {
    List<Entry> found = new ArrayList<>(1);
    scan(key, end(), entry -> !found.add(entry));
    return found.get(0);
  }

  /** The last entry below a key, which must exist. */
  public Entry lastBelow(byte[] key) {
    List<Entry> found = new ArrayList<>(1);
    scanBackward(prefix, key, entry -> !found.add(entry));
    return found.get(0);
  }

  private byte[] key(byte[] order, byte[] encoded) {
    boolean digested = encoded.length > LONGEST_ROW_IN_A_KEY;
    byte[] identity = digested ? Keys.digest(encoded) : encoded;
    return ByteBuffer.allocate(prefix.length + order.length + 1 + identity.length)
        .put(prefix)
        .put(order)
        .put((byte) (digested ? 1 : 0))
        .put(identity)
        .array();
  }

  private static Entry entry(byte[] key, byte[] value) {
    StateReader in = new StateReader(value);
    long weight = in.readLong();
    long matches = in.readLong();
    int length = in.readInt();
    byte[] encoded =
        length == 0 ? in.readBytes() : Arrays.copyOfRange(key, key.length - length, key.length);
    return new Entry(key, encoded, weight, matches);
  }
}
