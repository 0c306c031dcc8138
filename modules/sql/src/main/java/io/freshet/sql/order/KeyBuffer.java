package io.freshet.sql.order;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A growing key. What each method adds ends itself, and sorts as its argument does. */
final class KeyBuffer {
  private byte[] bytes = new byte[32];
  private int size;

  int size() {
    return size;
  }

  void add(int oneByte) {
    if (size == bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * size);
    }
    bytes[size++] = (byte) oneByte;
  }

  /** A byte for the sign and the length, then the bytes that matter. */
  void addLong(long number) {
    int length = (Long.SIZE - Long.numberOfLeadingZeros(number < 0 ? ~number : number) + 7) / 8;
    add(number < 0 ? 0x7F - length : 0x80 + length);
    for (int i = length - 1; i >= 0; i--) {
      add((int) (number >> (8 * i)));
    }
  }

  /** Ends with 0, so 0 and 1 within are written as two bytes. */
  void addBytes(byte[] string) {
    for (byte b : string) {
      if (b == 0 || b == 1) {
        add(1);
        add(b + 1);
      } else {
        add(b);
      }
    }
    add(0);
  }

  void addText(String text) {
    addBytes(text.getBytes(UTF_8));
  }

  /** The sign, the exponent, then the digits in pairs without trailing zeros. */
  void addNumeric(Object numeric) {
    add(Comparisons.rank(numeric) + 2);
    if (numeric instanceof BigDecimal decimal && decimal.signum() != 0) {
      int start = size;
      String digits = decimal.unscaledValue().abs().toString();
      addLong(digits.length() - (long) decimal.scale());
      int end = digits.length();
      while (digits.charAt(end - 1) == '0') {
        end--;
      }
      for (int i = 0; i < end; i += 2) {
        add(1 + (digits.charAt(i) - '0') * 10 + (i + 1 < end ? digits.charAt(i + 1) - '0' : 0));
      }
      add(0);
      if (decimal.signum() < 0) {
        invertFrom(start);
      }
    }
  }

  /** Adds a count of zero that {@link #increment} can raise later, and gives its place. */
  int addCounter() {
    for (int i = 0; i < Integer.BYTES; i++) {
      add(0);
    }
    return size - Integer.BYTES;
  }

  void increment(int counter) {
    ByteBuffer view = ByteBuffer.wrap(bytes);
    view.putInt(counter, view.getInt(counter) + 1);
  }

  /** Reverses the order of what was added since a place. */
  void invertFrom(int start) {
    for (int i = start; i < size; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
  }

  byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }
}
