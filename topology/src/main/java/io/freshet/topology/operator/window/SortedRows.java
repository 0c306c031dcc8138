package io.freshet.topology.operator.window;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import io.freshet.topology.operator.state.Outcome;
import io.freshet.topology.operator.state.RowOrder;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One partition's rows in the store, one entry for each copy, read through a cache of bounded size.
 * The several places of a sweep all move forward, so most of their reads hit it.
 */
final class SortedRows {
  /** A key below all rows. */
  static final byte[] START = {2};

  /** A key above all rows. */
  static final byte[] END = {3};

  private static final int LONGEST_ROW_IN_A_KEY = 32;
  private static final long CACHE_BYTES = 4 << 20;
  private static final int SMALLEST_PAGE = 8;
  private static final int LARGEST_PAGE = 256;

  private final Store store;
  private final RowOrder order;
  private final NavigableMap<byte[], Entry> cache = new TreeMap<>(Arrays::compareUnsigned);
  private long cachedBytes;
  private int page = SMALLEST_PAGE;

  /** No row lies at or above this key. */
  private byte[] emptyFrom = END;

  private byte[] reach = START;

  SortedRows(Store store, RowOrder order) {
    this.store = store;
    this.order = order;
  }

  /** One copy of a row, with what the last sweep that passed it left there. */
  final class Entry {
    final byte[] key;
    final Row row;

    /** Null until a sweep has passed. */
    @Nullable Outcome emitted;

    /** The sweep's state after this row. */
    byte[] checkpoint;

    /** No other row lies between this key and the entry's own. */
    private byte[] aloneFrom;

    private byte @Nullable [] endOfPeers;

    private Entry(byte[] key, byte[] value) {
      StateReader in = new StateReader(value);
      this.key = key;
      this.aloneFrom = key;
      this.row = in.readRow();
      this.checkpoint = in.readBytes();
      this.emitted = checkpoint.length == 0 ? null : Outcome.read(in);
    }

    /** A key above this row and its peers, and below all later rows. */
    byte[] endOfPeers() {
      if (endOfPeers == null) {
        endOfPeers = Keys.endOfPrefix(Keys.concat(START, order.peers(row)));
      }
      return endOfPeers;
    }

    void save(Outcome outcome, byte[] state) {
      emitted = outcome;
      checkpoint = state;
      StateWriter out = new StateWriter().writeRow(row).writeBytes(state);
      outcome.write(out);
      store.put(key, out.toBytes());
      // The cache may have been emptied and filled again since this object was read.
      Entry cached = cache.get(key);
      if (cached != null) {
        cached.emitted = outcome;
        cached.checkpoint = state;
      }
    }
  }

  /** The partition's part of the store. */
  Store store() {
    return store;
  }

  static boolean isBelow(byte[] key, byte[] other) {
    return Arrays.compareUnsigned(key, other) < 0;
  }

  static byte[] least(byte[] key, byte[] other) {
    return isBelow(key, other) ? key : other;
  }

  /** What the keys of a row's copies start with. Keys that are equal stand for equal rows. */
  byte[] stem(Row row) {
    byte[] encoded = RowCodec.encode(row);
    boolean digested = encoded.length > LONGEST_ROW_IN_A_KEY;
    byte[] identity =
        Keys.concat(
            new byte[] {(byte) (digested ? 1 : 0)}, digested ? Keys.digest(encoded) : encoded);
    return Keys.concat(Keys.concat(START, order.key(row)), identity);
  }

  /** The key of a row's copy, counted from 0. */
  static byte[] key(byte[] stem, long copy) {
    return copy == 0 ? Keys.concat(stem, new byte[1]) : Keys.concat(stem, Keys.ofLong(copy));
  }

  long copies(byte[] stem) {
    if (store.get(key(stem, 0)) == null) {
      return 0;
    }
    if (store.get(key(stem, 1)) == null) {
      return 1;
    }
    Entry last = requireNonNull(lastBelow(Keys.endOfPrefix(stem)));
    return Keys.toLong(last.key, stem.length) + 1;
  }

  void insert(byte[] key, Row row) {
    store.put(key, new StateWriter().writeRow(row).writeBytes(new byte[0]).toBytes());
  }

  /** Deletes an entry, and returns what was emitted for it. */
  @Nullable Outcome remove(byte[] key) {
    Outcome emitted = new Entry(key, requireNonNull(store.get(key))).emitted;
    store.delete(key);
    return emitted;
  }

  /** The entry at a key, which must exist. */
  Entry at(byte[] key) {
    Entry cached = cache.get(key);
    return cached != null ? cached : remember(key, requireNonNull(store.get(key)));
  }

  /** The first row from one key up to another. This is what extends the reach. */
  @Nullable Entry next(byte[] from, byte[] limit) {
    if (!isBelow(from, limit)) {
      return null;
    }
    Entry found = firstFrom(from);
    if (found != null && !isBelow(found.key, limit)) {
      found = null;
    }
    extendReach(found == null ? limit : Keys.after(found.key));
    return found;
  }

  @Nullable Entry lastBelow(byte[] key) {
    List<Entry> found = new ArrayList<>(1);
    scanBackward(key, entry -> !found.add(entry));
    return found.isEmpty() ? null : found.get(0);
  }

  void scanBackward(byte[] below, Predicate<Entry> visitor) {
    store.scanBackward(START, below, (key, value) -> visitor.test(new Entry(key, value)));
  }

  /** A key at and above which no change could have altered what was read. */
  byte[] reach() {
    return reach;
  }

  void setReach(byte[] key) {
    reach = key;
  }

  void extendReach(byte[] key) {
    if (isBelow(reach, key)) {
      reach = key;
    }
  }

  private @Nullable Entry firstFrom(byte[] from) {
    if (!isBelow(from, emptyFrom)) {
      return null;
    }
    Map.Entry<byte[], Entry> cached = cache.ceilingEntry(from);
    if (cached != null && !isBelow(from, cached.getValue().aloneFrom)) {
      return cached.getValue();
    }
    List<Entry> read = new ArrayList<>();
    byte[][] edge = {from};
    boolean[] more = {false};
    store.scan(
        from,
        END,
        (key, value) -> {
          Entry entry = remember(key, value);
          entry.aloneFrom = least(entry.aloneFrom, edge[0]);
          edge[0] = Keys.after(key);
          read.add(entry);
          more[0] = read.size() == page || cachedBytes > CACHE_BYTES;
          return !more[0];
        });
    if (!more[0]) {
      emptyFrom = edge[0];
    }
    page = Math.min(2 * page, LARGEST_PAGE);
    return read.isEmpty() ? null : read.get(0);
  }

  /** Reads ahead only a little again, for a sweep that starts at a new place. */
  void slowDown() {
    page = SMALLEST_PAGE;
  }

  private Entry remember(byte[] key, byte[] value) {
    if (cachedBytes > CACHE_BYTES) {
      cache.clear();
      cachedBytes = 0;
    }
    cachedBytes += 256L + key.length + 2L * value.length;
    return cache.computeIfAbsent(key, absent -> new Entry(key, value));
  }
}
