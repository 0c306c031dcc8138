package io.freshet.topology.streams;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The key of a record between tasks. A sender's fragments are joined by its number. */
record Address(int sender, int partition) {
  /** The mirror's number as a sender. A worker's is its partition. */
  static final int MIRROR = -1;

  /** Capture's number: its records have no key. */
  private static final int CAPTURE = -2;

  static Address of(byte @Nullable [] key) {
    if (key == null) {
      return new Address(CAPTURE, 0);
    }
    ByteBuffer bytes = ByteBuffer.wrap(key);
    return new Address(bytes.getShort(), bytes.getShort());
  }

  byte[] toKey() {
    return ByteBuffer.allocate(2 * Short.BYTES)
        .putShort((short) sender)
        .putShort((short) partition)
        .array();
  }
}
