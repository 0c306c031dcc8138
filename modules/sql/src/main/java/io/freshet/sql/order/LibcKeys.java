package io.freshet.sql.order;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Sort keys in the order of glibc's {@code strcoll}, which PostgreSQL uses.
 *
 * <p>Those of {@code strxfrm} are not in that order. At the level of accents, most locales read a
 * run of digits and punctuation backwards, and {@code strcoll} loses characters of such a run:
 * under en_US it puts "1 A" before "1a", and {@code strxfrm} after. So that level is taken from the
 * key of the text without the lost characters. What a character does is learnt from the library
 * itself, and the probe refuses a locale in which the result is still not right.
 */
final class LibcKeys {
  private static final byte END_OF_LEVEL = 1;

  /** A character that has no weight at the first three levels. */
  private static final String NOTHING = "\u0001";

  private enum Role {
    FORWARD,
    /** Read forwards, with no weight at the level of accents: a Han character, for one. */
    FORWARD_WEIGHTLESS,
    BACKWARD,
    /** Not in the locale, so each of its bytes is read as a {@link #NOTHING}. */
    UNDEFINED
  }

  private final LibcLocale locale;
  private final Map<Integer, Role> roles = new ConcurrentHashMap<>();

  LibcKeys(LibcLocale locale) {
    this.locale = locale;
  }

  byte[] key(String text) {
    byte[] key = locale.transform(text);
    String read = asRead(text);
    if (read.equals(text)) {
      return key;
    }
    byte[] other = locale.transform(read);
    ByteArrayOutputStream out = new ByteArrayOutputStream(key.length);
    out.write(key, 0, endOfLevel(key, 1));
    out.write(other, endOfLevel(other, 1), endOfLevel(other, 2) - endOfLevel(other, 1));
    out.write(key, endOfLevel(key, 2), key.length - endOfLevel(key, 2));

    return out.toByteArray();
  }

  /** The text as {@code strcoll} reads it at the level of accents. */
  private String asRead(String text) {
    StringBuilder out = new StringBuilder(text.length());
    List<Integer> run = new ArrayList<>();
    int weightless = 0;
    int previous = -1;
    for (int c : text.codePoints().toArray()) {
      Role role = roles.computeIfAbsent(c, this::learn);
      if (role == Role.UNDEFINED) {
        run.addAll(
            Collections.nCopies(
                Character.toString(c).getBytes(UTF_8).length, NOTHING.codePointAt(0)));
      } else if (role != Role.BACKWARD) {
        // A run loses a character if a letter ends it, and one for each weightless one before it.
        boolean endsRun = appendRun(out, run, weightless + 1);
        weightless = !endsRun && role == Role.FORWARD_WEIGHTLESS ? weightless + 1 : 0;
        out.appendCodePoint(c);
      } else if (run.isEmpty() && previous >= 0 && c > 0x7F && isContraction(previous, c)) {
        out.appendCodePoint(c);
      } else {
        run.add(c);
      }
      previous = c;
    }
    appendRun(out, run, weightless);
    return out.toString();
  }

  /** Empties a run into the text, without so many of the characters before its last one. */
  private static boolean appendRun(StringBuilder out, List<Integer> run, int lost) {
    boolean any = !run.isEmpty();
    for (int i = 0; i < run.size(); i++) {
      boolean kept = i == run.size() - 1 || i < run.size() - 1 - lost;
      out.appendCodePoint(kept ? run.get(i) : NOTHING.codePointAt(0));
    }
    run.clear();
    return any;
  }

  /** A character is read forwards if it ends a run, which then counts for more than case does. */
  private Role learn(int codePoint) {
    String c = Character.toString(codePoint);
    if (Integer.signum(locale.compare("A0," + c, "a0" + c + ","))
        == Integer.signum(locale.compare("a0," + c, "A0" + c + ","))) {
      return Arrays.equals(level("a" + c, 2), level("a", 2))
          ? Role.FORWARD_WEIGHTLESS
          : Role.FORWARD;
    }
    String nothings = NOTHING.repeat(c.getBytes(UTF_8).length);
    return Arrays.equals(locale.transform(c), locale.transform(nothings))
        ? Role.UNDEFINED
        : Role.BACKWARD;
  }

  /** Whether the locale reads two characters as one, as it does a Catalan l and middle dot. */
  private boolean isContraction(int first, int second) {
    String together = Character.toString(first) + Character.toString(second);
    String apart = Character.toString(first) + NOTHING + Character.toString(second);
    return !Arrays.equals(level(together, 2), level(apart, 2));
  }

  private byte[] level(String text, int level) {
    byte[] key = locale.transform(text);
    return Arrays.copyOfRange(key, endOfLevel(key, level - 1), endOfLevel(key, level));
  }

  private static int endOfLevel(byte[] key, int level) {
    int ends = 0;
    for (int at = 0; at < key.length; at++) {
      if (key[at] == END_OF_LEVEL && ++ends == level) {
        return at;
      }
    }
    return key.length;
  }
}
