package io.freshet.topology.operator.state;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;

/** Builds a stored value or a cursor, which a {@link StateReader} reads in the same order. */
public final class StateWriter {
  private static final int LONGEST_NUMBER = 10;

  private byte[] buffer = new byte[48];
  private int size;

  /** Takes one byte for a small number of either sign. */
  public StateWriter writeLong(long number) {
    reserve(LONGEST_NUMBER);
    long rest = (number << 1) ^ (number >> 63);
    while ((rest & ~0x7FL) != 0) {
      buffer[size++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    buffer[size++] = (byte) rest;
    return this;
  }

  public StateWriter writeBoolean(boolean truth) {
    return writeLong(truth ? 1 : 0);
  }

  public StateWriter writeBytes(byte[] bytes) {
    writeLong(bytes.length);
    reserve(bytes.length);
    System.arraycopy(bytes, 0, buffer, size, bytes.length);
    size += bytes.length;
    return this;
  }

  public StateWriter writeInteger(BigInteger number) {
    boolean large = number.bitLength() >= Long.SIZE;
    writeBoolean(large);
    return large ? writeBytes(number.toByteArray()) : writeLong(number.longValue());
  }

  public StateWriter writeDecimal(BigDecimal number) {
    return writeInteger(number.unscaledValue()).writeLong(number.scale());
  }

  public StateWriter writeRow(Row row) {
    return writeBytes(RowCodec.encode(row));
  }

  public byte[] toBytes() {
    return Arrays.copyOf(buffer, size);
  }

  private void reserve(int more) {
    if (size + more > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.max(size + more, 2 * buffer.length));
    }
  }
}
