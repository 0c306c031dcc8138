package io.freshet.sql.order;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import io.freshet.core.json.Json;
import io.freshet.core.value.Collation;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A collation of MySQL's with one level. Text is compared by its characters' weights, so strings
 * that differ can be equal.
 */
public final class Weights {
  /** Each operator of each view would else unpack its own copy. */
  private static final Cache<String, Weights> DECODED =
      CacheBuilder.newBuilder().softValues().build();

  /** Where the Unicode Collation Algorithm's weights for characters outside its table begin. */
  private static final int FIRST_IMPLICIT = 0xFB00;

  // After the weight of a space: what the first other weight after it is, if there is one.
  private static final int THEN_LOWER = 0;
  private static final int THEN_NOTHING = 1;
  private static final int THEN_HIGHER = 2;

  private final Stored stored;
  private final CodePointMap characters;
  private final BitSet contractionStarts = new BitSet();
  private final int longestContraction;
  private final int space;

  /**
   * What a plan holds of a collation.
   *
   * @param characters an encoded {@link CodePointMap}
   * @param contractions the runs of characters that weigh otherwise together than apart
   * @param padded whether the shorter of two strings is compared as if spaces followed it
   * @param unicode whether it follows the Unicode Collation Algorithm
   */
  public record Stored(
      String characters,
      Map<String, List<Integer>> contractions,
      boolean padded,
      boolean unicode) {}

  public Weights(Stored stored) {
    this.stored = stored;
    this.characters = CodePointMap.decode(stored.characters());
    Set<String> contractions = stored.contractions().keySet();
    contractions.forEach(text -> contractionStarts.set(text.codePointAt(0)));
    this.longestContraction = contractions.stream().mapToInt(String::length).max().orElse(0);
    this.space = characters.get(' ')[0];
  }

  /** Those of a collation whose provider is {@link Collation.Provider#WEIGHTS}. */
  public static Weights of(Collation collation) {
    if (collation.provider() != Collation.Provider.WEIGHTS) {
      throw new IllegalArgumentException("the plan has no weights for " + collation.name());
    }
    return DECODED
        .asMap()
        .computeIfAbsent(collation.locale(), text -> new Weights(Json.read(text, Stored.class)));
  }

  /** The weights of a text, as WEIGHT_STRING gives them. */
  public int[] of(String text) {
    int[] weights = new int[text.length() + 8];
    int size = 0;
    for (int at = 0; at < text.length(); ) {
      int codePoint = text.codePointAt(at);
      int end = at + Character.charCount(codePoint);
      int[] own = characters.get(codePoint);
      if (contractionStarts.get(codePoint)) {
        for (int far = Math.min(text.length(), at + longestContraction); far > end; far--) {
          List<Integer> together = stored.contractions().get(text.substring(at, far));
          if (together != null) {
            own = Ints.toArray(together);
            end = far;
          }
        }
      }
      weights = Ints.ensureCapacity(weights, size + own.length, size);
      System.arraycopy(own, 0, weights, size, own.length);
      size += own.length;
      at = end;
    }
    return Arrays.copyOf(weights, size);
  }

  public int compare(String a, String b) {
    ValueKeys.Writer keys = (text, out) -> write((String) text, out);
    return a.equals(b) ? 0 : keys.key(a).compareTo(keys.key(b));
  }

  /** Whether LIKE takes one character for another. It knows no weights outside a table. */
  public boolean matches(int a, int b) {
    return a == b
        || (Arrays.equals(characters.get(a), characters.get(b))
            && !(stored.unicode() && (isImplicit(a) || isImplicit(b))));
  }

  private boolean isImplicit(int codePoint) {
    int[] weights = characters.get(codePoint);
    if (codePoint >= 0xAC00 && codePoint <= 0xD7A3) {
      return true;
    } else if (weights.length == 0 || weights[0] < FIRST_IMPLICIT) {
      return false;
    }
    return weights.length == 1 || weights[1] == ((codePoint & 0x7FFF) | 0x8000);
  }

  /** With padding, a text ends in endless spaces, which sort after a tab and before a letter. */
  void write(String text, KeyBuffer out) {
    int[] weights = of(text);
    for (int at = 0; at < weights.length; at++) {
      int spaces = 0;
      for (; stored.padded() && at < weights.length && weights[at] == space; at++) {
        spaces++;
      }
      if (at < weights.length) {
        for (; spaces > 0; spaces--) {
          add(space, out);
          out.add(weights[at] < space ? THEN_LOWER : THEN_HIGHER);
        }
        add(weights[at], out);
      }
    }
    if (stored.padded()) {
      add(space, out);
      out.add(THEN_NOTHING);
    } else {
      out.add(0);
    }
  }

  /** One to three bytes, of which the first is not zero and tells how many. */
  private static void add(int weight, KeyBuffer out) {
    if (weight < 0x7F) {
      out.add(weight + 1);
      return;
    } else if (weight < 0x6000) {
      out.add(0x80 + (weight >> 8));
    } else {
      out.add(0xE0 + (weight >> 16));
      out.add(weight >> 8);
    }
    out.add(weight);
  }
}
