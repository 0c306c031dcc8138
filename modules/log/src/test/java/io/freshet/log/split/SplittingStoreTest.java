package io.freshet.log.split;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.store.Keys;
import io.freshet.core.store.MemoryStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SplittingStoreTest {
  private static final byte[] LAST = {(byte) 0xFF};

  @Property(tries = 100, seed = "1")
  void itActsAsAPlainStoreWhileNoEntryOutgrowsARecord(@ForAll long seed) {
    Random chance = new Random(seed);
    MemoryStore below = new MemoryStore();
    Store plain = new MemoryStore();
    Store splitting = new SplittingStore(below);
    for (int step = 0; step < 400; step++) {
      byte[] key = key(chance);
      switch (chance.nextInt(5)) {
        case 0, 1 -> {
          byte[] value =
              new byte
                  [chance.nextInt(100) == 0
                      ? chance.nextInt(3 * Fragments.MAX_PAYLOAD)
                      : chance.nextInt(4)];
          chance.nextBytes(value);
          plain.put(key, value);
          splitting.put(key, value);
        }
        case 2 -> {
          plain.delete(key);
          splitting.delete(key);
        }
        case 3 -> splitting = new SplittingStore(below);
        default -> {
          byte[] to = key(chance);
          int limit = 1 + chance.nextInt(chance.nextBoolean() ? 8 : 200);
          boolean backward = chance.nextBoolean();
          assertThat(entries(splitting, key, to, limit, backward))
              .isEqualTo(entries(plain, key, to, limit, backward));
        }
      }
      assertThat(Arrays.equals(splitting.get(key), plain.get(key))).isTrue();
    }
    List<Bytes> stored = entries(below, new byte[0], LAST, Integer.MAX_VALUE, false);
    assertThat(stored).allMatch(bytes -> bytes.array().length < Fragments.MAX_PAYLOAD + 100);

    List<Bytes> left = entries(plain, new byte[0], LAST, Integer.MAX_VALUE, false);
    for (int i = 0; i < left.size(); i += 2) {
      splitting.delete(left.get(i).array());
    }
    assertThat(below.size()).as("fragments left behind").isZero();
  }

  @Test
  void fragmentsOfSeveralSendersAreJoinedAcrossARestart() {
    byte[] first = new byte[2 * Fragments.MAX_PAYLOAD + 1];
    byte[] second = new byte[2 * Fragments.MAX_PAYLOAD];
    new Random(1).nextBytes(first);
    new Random(2).nextBytes(second);
    List<byte[]> ones = Fragments.split(first);
    List<byte[]> twos = Fragments.split(second);
    MemoryStore waiting = new MemoryStore();

    assertThat(new Reassembler(waiting).add(1, ones.get(0))).isNull();
    assertThat(new Reassembler(waiting).add(2, twos.get(0))).isNull();
    assertThat(new Reassembler(waiting).add(1, ones.get(1))).isNull();
    assertThat(new Reassembler(waiting).add(2, twos.get(1))).isEqualTo(second);
    assertThat(new Reassembler(waiting).add(1, ones.get(2))).isEqualTo(first);
    assertThat(waiting.size()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {Node.CHUNK, 5 * Node.CHUNK + 7, 30 * Node.CHUNK})
  void keysThatStartAlikeAreReadOnlyAsTheyAreVisited(int shared) {
    int count = 2_000;
    int piece = 10;
    Counting below = new Counting();
    Store store = new SplittingStore(below);
    byte[] start = new byte[shared];
    for (long i = 0; i < count; i++) {
      store.put(Keys.concat(start, Keys.ofLong(i * 7 % count)), new byte[1]);
    }
    below.accesses = 0;
    assertThat(entries(store, start, LAST, 1, true).get(0).array())
        .isEqualTo(Keys.concat(start, Keys.ofLong(count - 1)));
    assertThat(below.accesses).isLessThan(5);

    // A sweep: a piece at a time, each from where the last one ended.
    byte[] cursor = start;
    for (int done = 0; done < count; done += piece) {
      below.accesses = 0;
      List<Bytes> seen = entries(store, cursor, LAST, piece, false);
      for (int i = 0; i < piece; i++) {
        cursor = seen.get(2 * i).array();
        assertThat(Keys.toLong(cursor, shared)).isEqualTo(done + i);
        store.delete(cursor);
      }
      assertThat(below.accesses).isLessThan(6L * piece);
    }
    assertThat(below.entries.size()).isZero();
  }

  @Test
  void aShortKeyCostsOneAccessAndOneByte() {
    Counting below = new Counting();
    Store store = new SplittingStore(below);
    byte[] key = new byte[Node.CHUNK];
    below.accesses = 0;

    store.put(key, new byte[3]);
    assertThat(store.get(key)).hasSize(3);
    assertThat(entries(below.entries, new byte[0], LAST, 9, false))
        .extracting(bytes -> bytes.array().length)
        .containsExactly(Node.CHUNK + 1, 4);
    store.delete(key);

    assertThat(below.accesses).isEqualTo(3);
  }

  @Test
  void keysLargerThanARecordMayPartAnywhere() {
    MemoryStore below = new MemoryStore();
    Store plain = new MemoryStore();
    Store store = new SplittingStore(below);
    int length = 3 * Fragments.MAX_PAYLOAD;
    for (int place : List.of(length - 1, 5_000, length / 2, length - 2, 0, Node.CHUNK)) {
      byte[] key = new byte[length];
      key[place] = 1;
      plain.put(key, Keys.ofLong(place));
      store.put(key, Keys.ofLong(place));
    }
    store = new SplittingStore(below);

    assertThat(
            entries(store, new byte[0], LAST, 9, false)
                .equals(entries(plain, new byte[0], LAST, 9, false)))
        .isTrue();
    assertThat(entries(below, new byte[0], LAST, Integer.MAX_VALUE, false))
        .allMatch(bytes -> bytes.array().length < Fragments.MAX_PAYLOAD + 100);
  }

  /** Keys that share long beginnings, and end or part around the ends of chunks. */
  private static byte[] key(Random chance) {
    byte[] key = new byte[chance.nextInt(8) == 0 ? 1 : place(chance) + 1];
    Arrays.fill(key, 1, key.length, chance.nextInt(8) == 0 ? (byte) 0xFF : 0);
    for (int marks = chance.nextInt(3); marks > 0; marks--) {
      key[Math.min(place(chance), key.length - 1)] = (byte) chance.nextInt(3);
    }
    return key;
  }

  private static int place(Random chance) {
    return Math.max(0, chance.nextInt(6) * Node.CHUNK + chance.nextInt(4) - 2);
  }

  /** Counts reads, writes and the entries that scans visit. */
  private static final class Counting implements Store {
    final MemoryStore entries = new MemoryStore();
    long accesses;

    @Override
    public byte @Nullable [] get(byte[] key) {
      accesses++;
      return entries.get(key);
    }

    @Override
    public void put(byte[] key, byte[] value) {
      accesses++;
      entries.put(key, value);
    }

    @Override
    public void delete(byte[] key) {
      accesses++;
      entries.delete(key);
    }

    @Override
    public void scan(byte[] from, byte[] to, Visitor visitor) {
      entries.scan(from, to, (key, value) -> ++accesses > 0 && visitor.visit(key, value));
    }

    @Override
    public void scanBackward(byte[] from, byte[] to, Visitor visitor) {
      entries.scanBackward(from, to, (key, value) -> ++accesses > 0 && visitor.visit(key, value));
    }
  }

  /** Keys and values in turn. */
  private static List<Bytes> entries(
      Store store, byte[] from, byte[] to, int limit, boolean backward) {
    List<Bytes> seen = new ArrayList<>();
    Store.Visitor visitor =
        (key, value) -> {
          seen.addAll(List.of(new Bytes(key), new Bytes(value)));
          return seen.size() / 2 < limit;
        };
    if (backward) {
      store.scanBackward(from, to, visitor);
    } else {
      store.scan(from, to, visitor);
    }
    return seen;
  }
}
