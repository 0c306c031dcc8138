package io.freshet.log.split;

import static java.util.Objects.requireNonNull;

import io.freshet.core.store.Store;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins the fragments of several senders as they arrive. The early ones wait in a store, because a
 * reader may commit its offset between two of them.
 */
public final class Reassembler {
  private final Store waiting;

  public Reassembler(Store waiting) {
    this.waiting = waiting;
  }

  /** Returns the whole once its last fragment is here. */
  public byte @Nullable [] add(int sender, byte[] fragment) {
    int index = Fragments.index(fragment);
    if (index + 1 < Fragments.count(fragment)) {
      waiting.put(key(sender, index), fragment);
      return null;
    }
    List<byte[]> fragments = new ArrayList<>();
    for (int earlier = 0; earlier < index; earlier++) {
      byte[] key = key(sender, earlier);
      fragments.add(requireNonNull(waiting.get(key), "an earlier fragment is missing"));
      waiting.delete(key);
    }
    fragments.add(fragment);
    return Fragments.join(fragments);
  }

  private static byte[] key(int sender, int index) {
    return ByteBuffer.allocate(2 * Integer.BYTES).putInt(sender).putInt(index).array();
  }
}
