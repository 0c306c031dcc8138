package io.freshet.topology.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.store.Keys;
import io.freshet.core.store.MemoryStore;
import io.freshet.core.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDB;

class BufferedStoreTest {
  @TempDir Path folder;

  @Test
  void itReadsAsAPlainStoreAndItsChangelogRebuildsIt() {
    RocksDB.loadLibrary();
    Random chance = new Random(1);
    MemoryStore expected = new MemoryStore();
    MemoryStore replayed = new MemoryStore();
    try (Memory memory = new Memory(64 << 20, 1, 1);
        Database database = new Database(folder, memory)) {
      BufferedStore store = new BufferedStore(database);
      for (int step = 0; step < 20_000; step++) {
        byte[] key = bytes(chance);
        byte[] other = bytes(chance);
        int choice = chance.nextInt(100);
        if (choice < 35) {
          store.put(key, other);
          expected.put(key, other);
        } else if (choice < 65) {
          store.delete(key);
          expected.delete(key);
        } else if (choice < 75) {
          assertThat(store.get(key)).isEqualTo(expected.get(key));
        } else if (choice < 96) {
          boolean backward = chance.nextBoolean();
          int limit = 1 + chance.nextInt(20);
          assertThat(read(store, key, other, backward, limit))
              .isEqualTo(read(expected, key, other, backward, limit));
        } else {
          store.log(
              (k, value) -> {
                if (value == null) {
                  replayed.delete(k);
                } else {
                  replayed.put(k, value);
                }
              });
          assertThat(all(replayed)).isEqualTo(all(expected));
          if (choice < 98) {
            store.commit((long) step);
          }
        }
      }
    }
  }

  @Test
  void onlyWhatWasCommittedIsThereAfterwardsWithItsOffset() {
    RocksDB.loadLibrary();
    try (Memory memory = new Memory(64 << 20, 1, 1)) {
      try (Database database = new Database(folder, memory)) {
        BufferedStore store = new BufferedStore(database);
        store.put(new byte[] {1}, new byte[] {2});
        store.commit(7L);
        store.put(new byte[] {3}, new byte[] {4});
        store.delete(new byte[] {1});
      }
      try (Database database = new Database(folder, memory)) {
        assertThat(database.get(new byte[] {1})).containsExactly(2);
        assertThat(all(new BufferedStore(database))).containsExactly("01=02");
        assertThat(database.offset()).isEqualTo(7);
      }
    }
  }

  private static byte[] bytes(Random chance) {
    byte[] bytes = new byte[chance.nextInt(4)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (60 * chance.nextInt(4));
    }
    return bytes;
  }

  private static List<String> all(Store store) {
    return read(store, new byte[0], new byte[] {(byte) 0xFF}, false, Integer.MAX_VALUE);
  }

  /** Each entry is also looked up by a scan within the scan. */
  private static List<String> read(
      Store store, byte[] from, byte[] to, boolean backward, int limit) {
    List<String> entries = new ArrayList<>();
    Store.Visitor visitor =
        (key, value) -> {
          store.scan(
              key,
              Keys.after(key),
              (same, again) ->
                  entries.add(
                      HexFormat.of().formatHex(same) + "=" + HexFormat.of().formatHex(again)));
          assertThat(value).isEqualTo(store.get(key));
          return entries.size() < limit;
        };
    if (backward) {
      store.scanBackward(from, to, visitor);
    } else {
      store.scan(from, to, visitor);
    }
    return entries;
  }
}
