package io.freshet.log.split;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.store.MemoryStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SplittingStoreTest {
  private static final byte[] LAST = {(byte) 0xFF};

  @Property(tries = 30, seed = "1")
  void itActsAsAPlainStoreWhileNoEntryOutgrowsARecord(@ForAll long seed) {
    Random chance = new Random(seed);
    MemoryStore below = new MemoryStore();
    Store plain = new MemoryStore();
    Store splitting = new SplittingStore(below);
    for (int step = 0; step < 200; step++) {
      byte[] key = key(chance);
      switch (chance.nextInt(5)) {
        case 0, 1 -> {
          byte[] value =
              new byte
                  [chance.nextInt(25) == 0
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
          int limit = 1 + chance.nextInt(8);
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

  /** Keys that crowd around the length at which they are cut, and share long beginnings. */
  private static byte[] key(Random chance) {
    int[] lengths = {
      1, 2, SplittingStore.MAX_KEY - 1, SplittingStore.MAX_KEY, SplittingStore.MAX_KEY + 1, 5000
    };
    byte[] key = new byte[lengths[chance.nextInt(lengths.length)]];
    key[key.length - 1] = (byte) chance.nextInt(4);
    key[0] = (byte) chance.nextInt(2);
    return key;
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
