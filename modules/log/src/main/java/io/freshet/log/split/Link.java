package io.freshet.log.split;

import io.freshet.core.store.Keys;
import io.freshet.core.value.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** What a {@link Node} holds for the keys that go on beyond a chunk. */
sealed interface Link {
  /** What all of them go on with. */
  Bytes tail();

  byte[] encode();

  /** Just one key. */
  record Leaf(Bytes tail, Bytes value) implements Link {
    boolean leadsTo(byte[] key, int start) {
      return Arrays.equals(key, start, key.length, tail.array(), 0, tail.array().length);
    }

    @Override
    public byte[] encode() {
      return join(0, tail, value);
    }
  }

  /**
   * A node further down.
   *
   * @param slots how many it has. Finding it empty by a scan would step over every deleted one.
   */
  record Branch(Bytes tail, Bytes id, long slots) implements Link {
    /** To the node of the keys with a prefix, whose tail begins at {@code start}. */
    static Branch of(byte[] prefix, int start, long slots) {
      return new Branch(
          new Bytes(Arrays.copyOfRange(prefix, start, prefix.length)),
          new Bytes(Keys.digest(prefix)),
          slots);
    }

    boolean leadsTo(byte[] key, int start) {
      int length = tail.array().length;
      return key.length > start + length
          && Arrays.equals(key, start, start + length, tail.array(), 0, length);
    }

    @Override
    public byte[] encode() {
      return join(slots, tail, id);
    }
  }

  static Link decode(byte[] stored) {
    ByteBuffer in = ByteBuffer.wrap(stored);
    long slots = in.getLong();
    byte[] tail = new byte[in.getInt()];
    Bytes rest = new Bytes(Arrays.copyOfRange(stored, in.get(tail).position(), stored.length));
    return slots == 0 ? new Leaf(new Bytes(tail), rest) : new Branch(new Bytes(tail), rest, slots);
  }

  private static byte[] join(long slots, Bytes tail, Bytes rest) {
    int length = tail.array().length;
    return ByteBuffer.allocate(Long.BYTES + Integer.BYTES + length + rest.array().length)
        .putLong(slots)
        .putInt(length)
        .put(tail.array())
        .put(rest.array())
        .array();
  }
}
