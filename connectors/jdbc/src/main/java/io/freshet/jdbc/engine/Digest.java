package io.freshet.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;

/** 128 bits of SHA-256. They are stored, in hash columns and in names, so they never change. */
public final class Digest {
  private final MessageDigest sha256;

  public Digest() {
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }

  public byte[] of(byte[] bytes) {
    return Arrays.copyOf(sha256.digest(bytes), 16);
  }

  /** 16 hexadecimal digits that stand for a text in a name. */
  public static String tag(String text) {
    return HexFormat.of().formatHex(new Digest().of(text.getBytes(UTF_8)), 0, 8);
  }

  /** A tag that nothing else has. */
  public static String randomTag() {
    return tag(UUID.randomUUID().toString());
  }
}
