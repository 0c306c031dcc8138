package io.freshet.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.value.Bytes;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HexFormat;

/** Reads bytea, in the hex format or the escape format. */
public final class BytesText {
  private BytesText() {}

  static Bytes parse(String text) {
    return text.startsWith("\\x") ? parseHex(text.substring(2)) : parseEscaped(text);
  }

  /** Pairs of hexadecimal digits, with any white space between the pairs. */
  public static Bytes parseHex(String text) {
    byte[] bytes = new byte[text.length() / 2];
    int size = 0;
    int at = 0;
    while (at < text.length()) {
      char c = text.charAt(at);
      if (c == ' ' || c == '\n' || c == '\t' || c == '\r') {
        at++;
        continue;
      }
      int high = hexDigit(text, at);
      if (at + 1 == text.length()) {
        throw new InvalidValueException("invalid hexadecimal data: odd number of digits");
      }
      int low = hexDigit(text, at + 1);
      bytes[size++] = (byte) (high << 4 | low);
      at += 2;
    }
    return new Bytes(size == bytes.length ? bytes : Arrays.copyOf(bytes, size));
  }

  private static int hexDigit(String text, int at) {
    if (!HexFormat.isHexDigit(text.charAt(at))) {
      throw new InvalidValueException(
          "invalid hexadecimal digit: \"" + Character.toString(text.codePointAt(at)) + "\"");
    }
    return HexFormat.fromHexDigit(text.charAt(at));
  }

  /** Characters that stand for themselves, doubled backslashes and octal escapes. */
  public static Bytes parseEscaped(String text) {
    byte[] in = text.getBytes(UTF_8);
    ByteArrayOutputStream out = new ByteArrayOutputStream(in.length);
    int at = 0;
    while (at < in.length) {
      if (in[at] != '\\') {
        out.write(in[at++]);
      } else if (at + 1 < in.length && in[at + 1] == '\\') {
        out.write('\\');
        at += 2;
      } else if (at + 3 < in.length
          && isDigit(in[at + 1], '3')
          && isDigit(in[at + 2], '7')
          && isDigit(in[at + 3], '7')) {
        out.write((in[at + 1] - '0') << 6 | (in[at + 2] - '0') << 3 | (in[at + 3] - '0'));
        at += 4;
      } else {
        throw new InvalidValueException("invalid input syntax for type bytea");
      }
    }
    return new Bytes(out.toByteArray());
  }

  private static boolean isDigit(byte c, char greatest) {
    return c >= '0' && c <= greatest;
  }
}
