package io.freshet.log.split;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts bytes into pieces that fit a Kafka record. A piece starts with the format's version, its
 * index and the number of pieces.
 */
public final class Fragments {
  /** Half of Kafka's default limit, which leaves room for a key and for batching. */
  public static final int MAX_PAYLOAD = 512 * 1024;

  private static final byte VERSION = 1;
  private static final int HEADER = 1 + 2 * Integer.BYTES;

  private Fragments() {}

  public static List<byte[]> split(byte[] whole) {
    int count = Math.max(1, (whole.length + MAX_PAYLOAD - 1) / MAX_PAYLOAD);
    List<byte[]> fragments = new ArrayList<>(count);
    for (int index = 0; index < count; index++) {
      int start = index * MAX_PAYLOAD;
      int length = Math.min(MAX_PAYLOAD, whole.length - start);
      fragments.add(
          ByteBuffer.allocate(HEADER + length)
              .put(VERSION)
              .putInt(index)
              .putInt(count)
              .put(whole, start, length)
              .array());
    }
    return fragments;
  }

  /** Joins all the pieces of one whole, given in order. */
  public static byte[] join(List<byte[]> fragments) {
    ByteBuffer whole =
        ByteBuffer.allocate(fragments.stream().mapToInt(piece -> piece.length - HEADER).sum());
    fragments.forEach(piece -> whole.put(piece, HEADER, piece.length - HEADER));
    return whole.array();
  }

  public static int index(byte[] fragment) {
    return header(fragment).getInt(1);
  }

  public static int count(byte[] fragment) {
    return header(fragment).getInt(1 + Integer.BYTES);
  }

  private static ByteBuffer header(byte[] fragment) {
    if (fragment.length < HEADER || fragment[0] != VERSION) {
      throw new FreshetException(
          ErrorCode.FORMAT_UNKNOWN,
          "a record in one of the pipeline's topics is not in a format that this release reads",
          "Run the release of Freshet that wrote it, and let nothing else write to its topics.");
    }
    return ByteBuffer.wrap(fragment);
  }
}
