package io.freshet.topology.operator.state;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link StateWriter} wrote. */
public final class StateReader {
  private final byte @Nullable [] bytes;
  private int position;

  /**
   * @param bytes null for a value that is not stored, which reads as zeros, false and empty byte
   *     strings without end; so every structure's empty state is written that way
   */
  public StateReader(byte @Nullable [] bytes) {
    this.bytes = bytes;
  }

  public long readLong() {
    if (bytes == null) {
      return 0;
    }
    long bits = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[position++];
      bits |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (bits >>> 1) ^ -(bits & 1);
      }
    }
  }

  public int readInt() {
    return Math.toIntExact(readLong());
  }

  public boolean readBoolean() {
    return readLong() != 0;
  }

  public byte[] readBytes() {
    int length = readInt();
    position += length;
    return bytes == null ? new byte[0] : Arrays.copyOfRange(bytes, position - length, position);
  }

  public BigInteger readInteger() {
    return readBoolean() ? new BigInteger(readBytes()) : BigInteger.valueOf(readLong());
  }

  public BigDecimal readDecimal() {
    return readBoolean()
        ? new BigDecimal(new BigInteger(readBytes()), readInt())
        : BigDecimal.valueOf(readLong(), readInt());
  }

  public Row readRow() {
    int length = readInt();
    position += length;
    return bytes == null ? Row.EMPTY : RowCodec.decode(bytes, position - length);
  }
}
