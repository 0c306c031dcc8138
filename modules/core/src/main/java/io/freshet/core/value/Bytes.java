package io.freshet.core.value;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A byte string that equals another by content, and sorts as unsigned bytes. */
public final class Bytes implements Comparable<Bytes> {
  private final byte[] array;

  /** Takes the array over: nobody changes it afterwards. */
  public Bytes(byte[] array) {
    this.array = array;
  }

  public byte[] array() {
    return array;
  }

  @Override
  public int compareTo(Bytes other) {
    return Arrays.compareUnsigned(array, other.array);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bytes bytes && Arrays.equals(array, bytes.array);
  }

  @Override
  public int hashCode() {
    // A large multiplier keeps keys apart that differ in two neighbouring bytes, as numbers do.
    int hash = 1;
    for (byte b : array) {
      hash = hash * 0x9E3779B1 + b;
    }
    return hash;
  }

  @Override
  public String toString() {
    return "\\x" + HexFormat.of().formatHex(array);
  }
}
