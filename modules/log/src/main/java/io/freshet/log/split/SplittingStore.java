package io.freshet.log.split;

import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import io.freshet.core.value.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds keys and values of any length in a store whose entries must fit a Kafka record. A long key
 * becomes its first bytes and a digest, with the whole key in the value. Such keys that start alike
 * lie together in the digests' order, so a scan sorts each of these runs as it meets it.
 */
public final class SplittingStore implements Store {
  static final int MAX_KEY = 1024;

  private final Store store;

  public SplittingStore(Store store) {
    this.store = new LongValueStore(store);
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    byte[] stored = store.get(storedKey(key));
    return stored == null || !isLong(key) ? stored : valueOf(stored);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    store.put(
        storedKey(key),
        isLong(key)
            ? ByteBuffer.allocate(Integer.BYTES + key.length + value.length)
                .putInt(key.length)
                .put(key)
                .put(value)
                .array()
            : value);
  }

  @Override
  public void delete(byte[] key) {
    store.delete(storedKey(key));
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) {
    Sorter sorter = new Sorter(from, to, Comparator.naturalOrder(), visitor);
    store.scan(startOfRun(from), endOfRun(to), sorter);
    sorter.finishRun();
  }

  @Override
  public void scanBackward(byte[] from, byte[] to, Visitor visitor) {
    Sorter sorter = new Sorter(from, to, Comparator.reverseOrder(), visitor);
    store.scanBackward(startOfRun(from), endOfRun(to), sorter);
    sorter.finishRun();
  }

  private static boolean isLong(byte[] key) {
    return key.length > MAX_KEY;
  }

  private static byte[] storedKey(byte[] key) {
    return isLong(key) ? Keys.concat(Arrays.copyOf(key, MAX_KEY), Keys.digest(key)) : key;
  }

  private static byte[] startOfRun(byte[] key) {
    return isLong(key) ? Keys.after(Arrays.copyOf(key, MAX_KEY)) : key;
  }

  private static byte[] endOfRun(byte[] key) {
    return isLong(key) ? Keys.endOfPrefix(Arrays.copyOf(key, MAX_KEY)) : key;
  }

  private static int startOfValue(byte[] stored) {
    return Integer.BYTES + ByteBuffer.wrap(stored).getInt();
  }

  private static byte[] valueOf(byte[] stored) {
    return Arrays.copyOfRange(stored, startOfValue(stored), stored.length);
  }

  /** Passes short keys on as they come, and each run of long ones in their true order. */
  private static final class Sorter implements Visitor {
    private final Bytes from;
    private final Bytes to;
    private final Visitor visitor;
    private final NavigableMap<Bytes, byte[]> run;
    private boolean wanted = true;

    Sorter(byte[] from, byte[] to, Comparator<Bytes> order, Visitor visitor) {
      this.from = new Bytes(from);
      this.to = new Bytes(to);
      this.visitor = visitor;
      this.run = new TreeMap<>(order);
    }

    @Override
    public boolean visit(byte[] key, byte[] stored) {
      if (!run.isEmpty()
          && !(isLong(key) && Arrays.equals(key, 0, MAX_KEY, run.firstKey().array(), 0, MAX_KEY))) {
        finishRun();
      }
      if (!wanted) {
        return false;
      }
      if (!isLong(key)) {
        wanted = visitor.visit(key, stored);
        return wanted;
      }
      Bytes whole = new Bytes(Arrays.copyOfRange(stored, Integer.BYTES, startOfValue(stored)));
      if (whole.compareTo(from) >= 0 && whole.compareTo(to) < 0) {
        run.put(whole, valueOf(stored));
      }
      return true;
    }

    void finishRun() {
      for (Map.Entry<Bytes, byte[]> entry : run.entrySet()) {
        wanted = wanted && visitor.visit(entry.getKey().array(), entry.getValue());
      }
      run.clear();
    }
  }
}
