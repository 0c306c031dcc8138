package io.freshet.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.jdbc.SharedConnection;
import io.freshet.mysql.catalog.Collations;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Decodes text as the server would send it to a client. Java's tables for the older character sets
 * differ from the server's, so the server is asked for each character that is new. For one thread.
 */
public final class Charsets {
  private static final int BATCH = 256;

  private final Collations collations;
  private final SharedConnection session;
  private final Map<String, Map<Integer, String>> learned = new HashMap<>();

  public Charsets(Collations collations, SharedConnection session) {
    this.collations = collations;
    this.session = session;
  }

  /** Whether text in a collation is in the character set of a type; bytes if that has none. */
  boolean agree(int collation, Type type) {
    Collation own = type.collation();
    return collations
        .numbered(collation)
        .charset()
        .equals(
            own == null
                ? "binary"
                : collations.named(own.name()).map(Collations.Entry::charset).orElse(""));
  }

  Function<byte[], String> decoder(int collation) {
    Collations.Entry entry = collations.numbered(collation);
    Charset unicode =
        switch (entry.charset()) {
          case "utf8", "utf8mb3", "utf8mb4", "binary" -> UTF_8;
          case "ucs2", "utf16" -> StandardCharsets.UTF_16BE;
          case "utf16le" -> StandardCharsets.UTF_16LE;
          default -> null;
        };
    if (unicode != null) {
      return bytes -> new String(bytes, unicode);
    } else if (entry.charset().equals("utf32")) {
      return Charsets::utf32;
    }
    Map<Integer, String> known =
        learned.computeIfAbsent(entry.charset(), unused -> new HashMap<>());
    return bytes -> decode(bytes, entry, known);
  }

  /** Java's own decoder drops a leading U+FEFF. */
  private static String utf32(byte[] bytes) {
    int[] points = new int[bytes.length / 4];
    ByteBuffer.wrap(bytes).asIntBuffer().get(points);
    return new String(points, 0, points.length);
  }

  private String decode(byte[] bytes, Collations.Entry entry, Map<Integer, String> known) {
    StringBuilder text = new StringBuilder(bytes.length);
    Set<Integer> unknown = new HashSet<>();
    for (int at = 0; at < bytes.length; ) {
      int end =
          Math.min(bytes.length, at + (entry.width() == 1 ? 1 : width(entry.charset(), bytes, at)));
      int code = 0;
      while (at < end) {
        code = code << 8 | (bytes[at++] & 0xFF);
      }
      String character = known.get(code);
      if (character == null) {
        unknown.add(code);
      } else {
        text.append(character);
      }
    }
    if (unknown.isEmpty()) {
      return text.toString();
    }
    if (known.isEmpty()) {
      IntStream.range(0, 256).forEach(unknown::add);
    }
    List<Integer> codes = List.copyOf(unknown);
    for (int from = 0; from < codes.size(); from += BATCH) {
      learn(entry.charset(), codes.subList(from, Math.min(from + BATCH, codes.size())), known);
    }
    return decode(bytes, entry, known);
  }

  private static int width(String charset, byte[] bytes, int at) {
    int first = bytes[at] & 0xFF;
    if (first <= 0x80) {
      return 1;
    }
    return switch (charset) {
      case "sjis", "cp932" -> first >= 0xA0 && first <= 0xDF ? 1 : 2;
      case "ujis", "eucjpms" -> first == 0x8F ? 3 : 2;
      case "gb18030" ->
          at + 1 < bytes.length && bytes[at + 1] >= '0' && bytes[at + 1] <= '9' ? 4 : 2;
      default -> 2;
    };
  }

  private void learn(String charset, List<Integer> codes, Map<Integer, String> known) {
    String query =
        codes.stream()
            .map(
                code -> "CONVERT(CONVERT(X'%02x' USING %s) USING utf8mb4)".formatted(code, charset))
            .collect(Collectors.joining(", ", "SELECT ", ""));
    session.query(
        "decode text in " + charset,
        query,
        row -> {
          for (int i = 0; i < codes.size(); i++) {
            known.put(codes.get(i), Objects.toString(row.getString(i + 1), "?"));
          }
          return true;
        });
  }
}
