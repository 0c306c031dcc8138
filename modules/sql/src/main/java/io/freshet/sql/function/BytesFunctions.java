package io.freshet.sql.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.store.Keys;
import io.freshet.core.text.BytesText;
import io.freshet.core.value.Bytes;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Functions of bytea, digests and encodings. */
final class BytesFunctions {
  private static final int BASE64_LINE = 76;

  private BytesFunctions() {}

  static void register(FunctionTable.Section table) {
    FunctionTable.Section total = table.total();
    total.unary("length octet_length(bytea): int", (Bytes bytes) -> (long) bytes.array().length);
    total.binary(
        "||(bytea, bytea): bytea",
        (Bytes a, Bytes b) -> new Bytes(Keys.concat(a.array(), b.array())));
    total.binary(
        "substring substr(bytea, int): bytea",
        (Bytes bytes, Long from) -> part(bytes, from, Long.MAX_VALUE / 2));
    table.ternary("substring substr(bytea, int, int): bytea", BytesFunctions::part);
    total.unary("md5(text): text", (String text) -> md5(text.getBytes(UTF_8)));
    total.unary("md5(bytea): text", (Bytes bytes) -> md5(bytes.array()));
    for (String bits : List.of("224", "256", "384", "512")) {
      total.unary(
          "sha" + bits + "(bytea): bytea",
          (Bytes bytes) -> new Bytes(digest("SHA-" + bits, bytes.array())));
    }
    total.bound("encode(bytea, text): text", BytesFunctions::encode);
    table.bound("decode(text, text): bytea", BytesFunctions::decode);
    total.bound(
        "convert_to(text, text): bytea",
        site -> {
          if (!site.constant(1, "encoding").matches("(?i)utf-?8")) {
            throw new NotFastException("convert_to an encoding other than UTF8", null);
          }
          return site.unary((String text) -> new Bytes(text.getBytes(UTF_8)));
        });
    table.refused("btrim ltrim rtrim(bytea, bytea): bytea");
    table.refused("position(bytea, bytea): int");
    table.refused("~~ !~~(bytea, bytea): boolean");
  }

  private static Bytes part(Bytes bytes, Long from, Long count) {
    if (count < 0) {
      throw new EvaluationException("negative substring length not allowed");
    }
    int end = (int) Math.max(Math.min(from - 1 + count, bytes.array().length), 0);
    return new Bytes(
        Arrays.copyOfRange(bytes.array(), (int) Math.min(Math.max(from - 1, 0), end), end));
  }

  static String md5(byte[] bytes) {
    return HexFormat.of().formatHex(digest("MD5", bytes));
  }

  private static byte[] digest(String algorithm, byte[] bytes) {
    try {
      return MessageDigest.getInstance(algorithm).digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Evaluator encode(Site site) {
    return switch (site.constant(1, "format").toLowerCase(Locale.ROOT)) {
      case "hex" -> site.unary((Bytes bytes) -> HexFormat.of().formatHex(bytes.array()));
      case "base64" -> site.unary(BytesFunctions::base64);
      default -> throw new NotFastException("encode in a format other than hex or base64", null);
    };
  }

  /** A line ends as soon as it is full of whole groups, even if it is the last. */
  private static String base64(Bytes bytes) {
    String text =
        Base64.getMimeEncoder(BASE64_LINE, new byte[] {'\n'}).encodeToString(bytes.array());
    return !text.isEmpty() && bytes.array().length % (BASE64_LINE / 4 * 3) == 0
        ? text + "\n"
        : text;
  }

  private static Evaluator decode(Site site) {
    return switch (site.constant(1, "format").toLowerCase(Locale.ROOT)) {
      case "hex" -> site.unary(BytesText::parseHex);
      case "escape" -> site.unary(BytesText::parseEscaped);
      default -> throw new NotFastException("decode from a format other than hex or escape", null);
    };
  }
}
