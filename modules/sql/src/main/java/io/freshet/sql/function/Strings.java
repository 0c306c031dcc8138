package io.freshet.sql.function;

import io.freshet.sql.expression.EvaluationException;
import java.util.ArrayList;
import java.util.List;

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

  /** The fields between separators. An empty separator leaves the text whole. */
  static List<String> split(String text, String separator) {
    List<String> fields = new ArrayList<>();
    int from = 0;
    for (int at = separator.isEmpty() ? -1 : text.indexOf(separator);
        at >= 0;
        at = text.indexOf(separator, from)) {
      fields.add(text.substring(from, at));
      from = at + separator.length();
    }
    fields.add(text.substring(from));
    return fields;
  }

  static void checkLength(long length) {
    if (length > MAX_LENGTH) {
      throw new EvaluationException(
          "requested length too large: Freshet's limit is " + MAX_LENGTH + " characters");
    }
  }
}
