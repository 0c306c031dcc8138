package io.freshet.postgres.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** 128 bits of SHA-256. They are stored, in hash columns and in names, so they never change. */
final class Digest {
  private final MessageDigest sha256;

  Digest() {
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }

  /** 32 hexadecimal digits, which PostgreSQL reads as a uuid. */
  String of(byte[] bytes) {
    return HexFormat.of().formatHex(sha256.digest(bytes), 0, 16);
  }

  /** 12 hexadecimal digits that stand for a text in a name. */
  static String tag(String text) {
    return new Digest().of(text.getBytes(UTF_8)).substring(0, 12);
  }
}
