package io.freshet.sql.function;

import io.freshet.sql.expression.EvaluationException;

/** Text by code points, which are PostgreSQL's characters. */
final class Strings {
  /** The most characters that a function which multiplies text may make. */
  static final int MAX_LENGTH = 1 << 26;

  private Strings() {}

  static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  /** The index after so many characters, or the nearest end. */
  static int index(String text, long characters) {
    return characters >= length(text)
        ? text.length()
        : text.offsetByCodePoints(0, (int) Math.max(characters, 0));
  }

  static String first(String text, long characters) {
    return text.substring(0, index(text, characters));
  }

  static String after(String text, long characters) {
    return text.substring(index(text, characters));
  }

  static void checkLength(long length) {
    if (length > MAX_LENGTH) {
      throw new EvaluationException(
          "requested length too large: Freshet's limit is " + MAX_LENGTH + " characters");
    }
  }
}
