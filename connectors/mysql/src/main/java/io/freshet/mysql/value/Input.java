package io.freshet.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Objects;

/**
 * A cursor over bytes in the server's encodings. Numbers are little-endian unless they say
 * otherwise.
 */
public final class Input {
  private final byte[] array;
  private final int end;
  private int at;

  public Input(byte[] array) {
    this(array, 0, array.length);
  }

  public Input(byte[] array, int start, int end) {
    this.array = array;
    this.at = start;
    this.end = end;
  }

  public int remaining() {
    return end - at;
  }

  public int next() {
    return array[skip(1)] & 0xFF;
  }

  public long unsigned(int length) {
    int start = skip(length);
    long value = 0;
    for (int i = length - 1; i >= 0; i--) {
      value = value << 8 | (array[start + i] & 0xFF);
    }
    return value;
  }

  public long signed(int length) {
    int unused = 64 - 8 * length;
    return unsigned(length) << unused >> unused;
  }

  public long bigEndian(int length) {
    return length == 0 ? 0 : Long.reverseBytes(unsigned(length)) >>> (64 - 8 * length);
  }

  /** A number whose first byte says how long it is. */
  public long packed() {
    int first = next();
    return first < 252 ? first : unsigned(first == 252 ? 2 : first == 253 ? 3 : 8);
  }

  public byte[] bytes(long length) {
    int start = skip(length);
    return Arrays.copyOfRange(array, start, at);
  }

  public byte[] rest() {
    return bytes(remaining());
  }

  /** In UTF-8. */
  public String text(long length) {
    int start = skip(length);
    return new String(array, start, at - start, UTF_8);
  }

  /** A cursor over the next bytes, which this one passes over. */
  public Input slice(long length) {
    int start = skip(length);
    return new Input(array, start, at);
  }

  /** A cursor of its own over the rest. */
  public Input copy() {
    return new Input(array, at, end);
  }

  /** Passes over bytes, and returns the index of the first. */
  public int skip(long length) {
    int start = at;
    at += (int) Objects.checkIndex(length, remaining() + 1L);
    return start;
  }

  /** The rest, as a stream. */
  public InputStream stream() {
    return new ByteArrayInputStream(array, at, remaining());
  }
}
