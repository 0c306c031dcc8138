package io.freshet.core.store;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/** Builds the keys and key ranges of a {@link Store}. */
public final class Keys {
  private Keys() {}

  public static byte[] concat(byte[] first, byte[] second) {
    byte[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }

  /** Eight bytes that sort as the number does. */
  public static byte[] ofLong(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number ^ Long.MIN_VALUE).array();
  }

  /** Reads what {@link #ofLong} wrote at an offset. */
  public static long toLong(byte[] bytes, int offset) {
    return ByteBuffer.wrap(bytes).getLong(offset) ^ Long.MIN_VALUE;
  }

  /** The least key that is greater than this one. */
  public static byte[] after(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }

  /** The least key that is greater than all with this prefix, which needs a byte below 0xFF. */
  public static byte[] endOfPrefix(byte[] prefix) {
    for (int i = prefix.length - 1; i >= 0; i--) {
      if (prefix[i] != (byte) 0xFF) {
        byte[] end = Arrays.copyOf(prefix, i + 1);
        end[i]++;
        return end;
      }
    }
    throw new IllegalArgumentException("no key ends this prefix");
  }

  /** The 32 bytes of SHA-256. */
  public static byte[] digest(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java runtime has SHA-256", e);
    }
  }
}
