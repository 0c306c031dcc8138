package io.freshet.topology.streams;

import io.freshet.core.store.Keys;
import io.freshet.log.split.SplittingStore;
import io.freshet.topology.task.Space;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.rocksdb.Range;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.SizeApproximationFlag;
import org.rocksdb.Slice;

/** Tells how large each table's and generation's state is, at no cost to the tasks' writes. */
final class StateSizes {
  /**
   * State of up to so many entries is read and summed. RocksDB's estimate would be far off for it,
   * since that counts whole blocks, and every version of a key that is still in a write buffer.
   */
  private static final int FEW_ENTRIES = 1_000;

  private static final int FEW_BYTES = 1 << 20;

  /** Of deleted and overwritten entries that a step of that reading may pass over. */
  private static final int MOST_SKIPPED = 10_000;

  private record Open(String task, RocksDB database) {}

  private final Map<DurableStore, Open> stores = new HashMap<>();

  synchronized void opened(DurableStore store, String task, RocksDB database) {
    stores.put(store, new Open(task, database));
  }

  /** Returns once the store is not being read, so that its database may be closed. */
  synchronized void closing(DurableStore store) {
    stores.remove(store);
  }

  /** The bytes under an id in the stores of some tasks. */
  synchronized long of(long owner, Collection<String> tasks) {
    byte[] prefix = SplittingStore.stored(Space.ownedBy(owner));
    try (Slice from = new Slice(prefix);
        Slice to = new Slice(Keys.endOfPrefix(prefix))) {
      return stores.values().stream()
          .filter(store -> tasks.contains(store.task()))
          .mapToLong(
              store ->
                  sum(store.database(), prefix, to)
                      .orElseGet(() -> estimate(store.database(), new Range(from, to))))
          .sum();
    }
  }

  private static OptionalLong sum(RocksDB database, byte[] from, Slice to) {
    try (ReadOptions options = new ReadOptions();
        RocksIterator entries =
            database.newIterator(
                options
                    .setIterateUpperBound(to)
                    .setFillCache(false)
                    .setMaxSkippableInternalKeys(MOST_SKIPPED))) {
      long bytes = 0;
      entries.seek(from);
      for (int count = 0; entries.isValid(); count++) {
        if (count == FEW_ENTRIES || bytes > FEW_BYTES) {
          return OptionalLong.empty();
        }
        bytes += entries.key().length + entries.value().length;
        entries.next();
      }
      entries.status();
      return OptionalLong.of(bytes);
    } catch (RocksDBException tooManySkipped) {
      return OptionalLong.empty();
    }
  }

  private static long estimate(RocksDB database, Range range) {
    return database
        .getApproximateSizes(
            List.of(range),
            SizeApproximationFlag.INCLUDE_FILES,
            SizeApproximationFlag.INCLUDE_MEMTABLES)[0];
  }
}
