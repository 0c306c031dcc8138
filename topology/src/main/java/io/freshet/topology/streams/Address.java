package io.freshet.topology.streams;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The key of a record that a task sends. A sender's fragments are joined by its number.
 *
 * @param receiver a partition, or the id of the group whose log it goes to
 */
record Address(int sender, int receiver) {
  /** The mirror's number as a sender. A worker's is its partition. */
  static final int MIRROR = -1;

  /** Capture's number: its records have no key. */
  private static final int CAPTURE = -2;

  static Address of(byte @Nullable [] key) {
    if (key == null) {
      return new Address(CAPTURE, 0);
    }
    ByteBuffer bytes = ByteBuffer.wrap(key);
    return new Address(bytes.getShort(), bytes.getInt());
  }

  byte[] toKey() {
    return ByteBuffer.allocate(Short.BYTES + Integer.BYTES)
        .putShort((short) sender)
        .putInt(receiver)
        .array();
  }
}
