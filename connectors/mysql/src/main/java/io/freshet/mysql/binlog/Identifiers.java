package io.freshet.mysql.binlog;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Prints MariaDB's UUIDs and network addresses as it does. */
final class Identifiers {
  private Identifiers() {}

  static String uuid(byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    return new UUID(buffer.getLong(), buffer.getLong()).toString();
  }

  /** Of the last four bytes. */
  static String inet4(byte[] bytes) {
    return IntStream.range(bytes.length - 4, bytes.length)
        .mapToObj(i -> Integer.toString(bytes[i] & 0xFF))
        .collect(Collectors.joining("."));
  }

  /** The first of the longest runs of zeros is left out, even if it is of one group. */
  static String inet6(byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    List<String> groups =
        IntStream.range(0, 8).mapToObj(i -> Integer.toHexString(buffer.getChar(2 * i))).toList();
    int gapEnd = 0;
    int gap = 0;
    int run = 0;
    for (int i = 0; i < groups.size(); i++) {
      run = groups.get(i).equals("0") ? run + 1 : 0;
      if (run > gap) {
        gap = run;
        gapEnd = i + 1;
      }
    }
    if (gap == 0) {
      return String.join(":", groups);
    } else if (gap == gapEnd && (gap == 6 || (gap == 5 && groups.get(5).equals("ffff")))) {
      return (gap == 6 ? "::" : "::ffff:") + inet4(bytes);
    }
    return String.join(":", groups.subList(0, gapEnd - gap))
        + "::"
        + String.join(":", groups.subList(gapEnd, 8));
  }
}
