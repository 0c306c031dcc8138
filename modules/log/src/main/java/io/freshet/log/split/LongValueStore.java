package io.freshet.log.split;

import static java.util.Objects.requireNonNull;

import io.freshet.core.store.Keys;
import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds values of any length in a store whose values must fit a Kafka record. The entry of a long
 * value holds only a count, and its fragments lie in a key space of their own.
 */
final class LongValueStore implements Store {
  static final byte[] ENTRIES = {0};
  private static final byte[] FRAGMENTS = {1};
  private static final byte[] INLINE = {0};
  private static final byte[] SPLIT = {1};

  private final Store entries;
  private final Store fragments;

  /** How many fragments each long value has, so that a write need not read the old value first. */
  private final Map<Bytes, Integer> counts = new HashMap<>();

  LongValueStore(Store store) {
    entries = new PrefixedStore(store, ENTRIES);
    fragments = new PrefixedStore(store, FRAGMENTS);
    fragments.scan(
        fragmentKey(new byte[0], 0),
        fragmentKey(new byte[0], 1),
        (key, first) -> {
          counts.put(
              new Bytes(Arrays.copyOfRange(key, Long.BYTES, key.length)), Fragments.count(first));
          return true;
        });
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    byte[] entry = entries.get(key);
    return entry == null ? null : value(key, entry);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    deleteFragments(key);
    if (value.length <= Fragments.MAX_PAYLOAD) {
      entries.put(key, Keys.concat(INLINE, value));
      return;
    }
    List<byte[]> pieces = Fragments.split(value);
    for (int index = 0; index < pieces.size(); index++) {
      fragments.put(fragmentKey(key, index), pieces.get(index));
    }
    counts.put(new Bytes(key), pieces.size());
    entries.put(key, Keys.concat(SPLIT, Keys.ofLong(pieces.size())));
  }

  @Override
  public void delete(byte[] key) {
    deleteFragments(key);
    entries.delete(key);
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) {
    entries.scan(from, to, (key, entry) -> visitor.visit(key, value(key, entry)));
  }

  @Override
  public void scanBackward(byte[] from, byte[] to, Visitor visitor) {
    entries.scanBackward(from, to, (key, entry) -> visitor.visit(key, value(key, entry)));
  }

  private byte[] value(byte[] key, byte[] entry) {
    if (entry[0] == INLINE[0]) {
      return Arrays.copyOfRange(entry, 1, entry.length);
    }
    List<byte[]> pieces = new ArrayList<>();
    for (long index = 0; index < Keys.toLong(entry, 1); index++) {
      pieces.add(requireNonNull(fragments.get(fragmentKey(key, index))));
    }
    return Fragments.join(pieces);
  }

  private void deleteFragments(byte[] key) {
    Integer count = counts.isEmpty() ? null : counts.remove(new Bytes(key));
    for (int index = 0; count != null && index < count; index++) {
      fragments.delete(fragmentKey(key, index));
    }
  }

  private static byte[] fragmentKey(byte[] key, long index) {
    return Keys.concat(Keys.ofLong(index), key);
  }
}
