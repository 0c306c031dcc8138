package io.freshet.mysql.binlog;

import io.freshet.mysql.value.Input;
import io.freshet.mysql.value.Temporals;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;

/** Prints the leaves of a JSON document as MySQL does. */
final class JsonScalars {

  private JsonScalars() {}

  static String string(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      int known = "\"\\\b\f\n\r\t".indexOf(c);
      if (known >= 0) {
        quoted.append('\\').append("\"\\bfnrt".charAt(known));
      } else if (c < ' ') {
        quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('"').toString();
  }

  /** With the fewest digits that read back as it, and so that it does not look like an integer. */
  static String number(double value) {
    if (value == 0) {
      return Double.toString(value);
    }
    BigDecimal exact = new BigDecimal(value);
    int precision = Math.abs(value) < Double.MIN_NORMAL ? 1 : 15;
    while (exact.round(new MathContext(precision, RoundingMode.HALF_EVEN)).doubleValue() != value) {
      precision++;
    }
    BigDecimal shortest =
        exact.round(new MathContext(precision, RoundingMode.HALF_EVEN)).stripTrailingZeros();
    int exponent = shortest.precision() - shortest.scale() - 1;
    if (exponent < -15 || (exponent >= 15 && shortest.scale() <= 0)) {
      return shortest.movePointLeft(exponent).stripTrailingZeros().toPlainString() + "e" + exponent;
    }
    return shortest.toPlainString() + (shortest.scale() <= 0 ? ".0" : "");
  }

  /** A value of one of SQL's types, by that type's number in the protocol. */
  static String opaque(int type, Input in) {
    return switch (type) {
      case Field.DECIMAL -> Decoders.decimal(in.next(), in.next(), in).toPlainString();
      case 7, 12 -> string(dateTime(in.signed(8)));
      case Field.DATE -> string(dateTime(in.signed(8)).substring(0, 10));
      case 11 -> {
        long packed = in.signed(8);
        long size = Math.abs(packed);
        yield string(
            (packed < 0 ? "-" : "")
                + Temporals.clock(Decoders.clock(size >> 24, size & 0xFFFFFF), 6));
      }
      case 253 -> string(in.text(in.remaining()));
      default ->
          string(
              "base64:type"
                  + type
                  + ":"
                  + Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(in.rest()));
    };
  }

  private static String dateTime(long packed) {
    long months = packed >> 46;
    return String.format(
            Locale.ROOT, "%04d-%02d-%02d ", months / 13, months % 13, (packed >> 41) & 31)
        + Temporals.clock(Decoders.clock((packed >> 24) & 0x1FFFF, packed & 0xFFFFFF), 6);
  }
}
