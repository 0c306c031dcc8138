package io.freshet.topology.streams;

import static java.util.Objects.requireNonNull;

import io.freshet.core.store.Store;
import io.freshet.core.value.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Database} with the writes of the open transaction laid over it. However often a key is
 * written between two commits, it costs one record in the changelog and one write in RocksDB.
 */
final class BufferedStore implements Store {
  /** Of heap, besides the key and the value. */
  private static final long ENTRY_BYTES = 160;

  private static final Comparator<Write> BY_KEY = (a, b) -> Arrays.compareUnsigned(a.key, b.key);

  private static final class Write {
    final byte[] key;
    byte @Nullable [] value;
    boolean logged = true;

    Write(byte[] key) {
      this.key = key;
    }
  }

  private final Database database;
  private Map<Bytes, Write> writes = new HashMap<>();

  /** Each write is in one of these two. Only a scan needs them sorted. */
  private final NavigableSet<Write> sorted = new TreeSet<>(BY_KEY);

  private final List<Write> unsorted = new ArrayList<>();
  private final List<Write> unlogged = new ArrayList<>();
  private long bytes;

  BufferedStore(Database database) {
    this.database = database;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    Write write = writes.get(new Bytes(key));
    return write != null ? write.value : database.get(key);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    write(key, value);
  }

  @Override
  public void delete(byte[] key) {
    write(key, null);
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) {
    merge(from, to, false, visitor);
  }

  @Override
  public void scanBackward(byte[] from, byte[] to, Visitor visitor) {
    merge(from, to, true, visitor);
  }

  /** About how much heap the uncommitted writes take. */
  long bytes() {
    return bytes;
  }

  boolean isLogged() {
    return unlogged.isEmpty();
  }

  /** Hands over each key that was written since the last call, with null for a deleted one. */
  void log(BiConsumer<byte[], byte @Nullable []> changelog) {
    for (Write write : unlogged) {
      changelog.accept(write.key, write.value);
      write.logged = true;
    }
    unlogged.clear();
  }

  void commit(@Nullable Long offset) {
    unsorted.addAll(0, sorted);
    unsorted.sort(BY_KEY);
    database.write(
        batch -> {
          for (Write write : unsorted) {
            Database.add(batch, write.key, write.value);
          }
        },
        offset);
    discard();
  }

  void discard() {
    writes = new HashMap<>(2 * writes.size());
    sorted.clear();
    unsorted.clear();
    unlogged.clear();
    bytes = 0;
  }

  private void write(byte[] key, byte @Nullable [] value) {
    Write write = writes.computeIfAbsent(new Bytes(key), this::add);
    bytes += (value == null ? 0 : value.length) - (write.value == null ? 0 : write.value.length);
    write.value = value;
    if (write.logged) {
      write.logged = false;
      unlogged.add(write);
    }
  }

  private Write add(Bytes key) {
    Write write = new Write(key.array());
    unsorted.add(write);
    bytes += ENTRY_BYTES + write.key.length;
    return write;
  }

  private void merge(byte[] from, byte[] to, boolean backward, Visitor visitor) {
    if (Arrays.compareUnsigned(from, to) >= 0) {
      return;
    }
    sorted.addAll(unsorted);
    unsorted.clear();
    NavigableSet<Write> within = sorted.subSet(new Write(from), true, new Write(to), false);
    Iterator<Write> pending = backward ? within.descendingIterator() : within.iterator();
    try (Database.Range stored = database.range(from, to, backward)) {
      byte[] key = stored.next();
      Write write = pending.hasNext() ? pending.next() : null;
      while (key != null || write != null) {
        int order =
            write == null
                ? -1
                : key == null ? 1 : Arrays.compareUnsigned(key, write.key) * (backward ? -1 : 1);
        byte[] value = order < 0 ? stored.value() : requireNonNull(write).value;
        if (value != null
            && !visitor.visit(order < 0 ? requireNonNull(key) : requireNonNull(write).key, value)) {
          return;
        }
        if (order <= 0) {
          key = stored.next();
        }
        if (order >= 0) {
          write = pending.hasNext() ? pending.next() : null;
        }
      }
    }
  }
}
