package io.freshet.log.split;

import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a {@link SplittingStore} that share their first bytes, by their next chunk.
 *
 * @param depth how many bytes they share: whole chunks
 */
record Node(Store entries, int depth) {
  static final int CHUNK = 1024;

  /** Whether a slot holds a {@link Link}, and not a value. */
  static boolean isLink(byte[] slot) {
    return slot.length > CHUNK;
  }

  int endOfChunk() {
    return depth + CHUNK;
  }

  boolean holdsWhole(byte[] key) {
    return key.length <= endOfChunk();
  }

  /** The rest of a key that ends here. For any other, its chunk and a zero. */
  byte[] slot(byte[] key) {
    return holdsWhole(key) ? Arrays.copyOfRange(key, depth, key.length) : linkSlot(key);
  }

  @Nullable Link link(byte[] key) {
    byte[] stored = holdsWhole(key) ? null : entries.get(linkSlot(key));
    return stored == null ? null : Link.decode(stored);
  }

  Node child(Store branches, Link.Branch branch) {
    return new Node(
        new PrefixedStore(branches, branch.id().array()),
        endOfChunk() + branch.tail().array().length);
  }

  /** Makes the key the only one in its slot. */
  void put(byte[] key, byte[] value) {
    if (holdsWhole(key)) {
      entries.put(slot(key), value);
    } else {
      Bytes tail = new Bytes(Arrays.copyOfRange(key, endOfChunk(), key.length));
      putLink(key, new Link.Leaf(tail, new Bytes(value)));
    }
  }

  void putLink(byte[] key, Link link) {
    entries.put(linkSlot(key), link.encode());
  }

  void clear(byte[] key) {
    entries.delete(slot(key));
  }

  private byte[] linkSlot(byte[] key) {
    byte[] slot = new byte[CHUNK + 1];
    System.arraycopy(key, depth, slot, 0, CHUNK);
    return slot;
  }
}
