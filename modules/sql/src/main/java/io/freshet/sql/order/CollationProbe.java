package io.freshet.sql.order;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Finds whether the source sorts text as this host does. */
public final class CollationProbe {
  /** First and last code points of the scripts and symbols in common use. */
  private static final int[][] RANGES = {
    {0x09, 0x0A},
    {0x20, 0x7E},
    {0xA0, 0x17F},
    {0x391, 0x3A1},
    {0x3AC, 0x3CE},
    {0x400, 0x45F},
    {0x5D0, 0x5EA},
    {0x627, 0x63A},
    {0x905, 0x939},
    {0xE01, 0xE2E},
    {0x1EA0, 0x1EF9},
    {0x2010, 0x2017},
    {0x20AC, 0x20AC},
    {0x3041, 0x3093},
    {0x30A1, 0x30F3},
    {0x4E00, 0x4E3F},
    {0xAC00, 0xAC3F},
    {0xFF21, 0xFF3A},
    {0x1F600, 0x1F60F}
  };

  /** The first has the letters that languages treat specially. The small ones make near ties. */
  private static final List<String> ALPHABETS =
      List.of(
          "aAbcChHdDzeEsSlLyYiIoOvVwW019  -_.,'/@#éÉèäÄåöøüßñçıİ", "aA01 ,", "eéEèßs-1", "aA1 日한");

  private static final int WORDS = 1_500;

  private CollationProbe() {}

  /** Whether both our comparator and our keys sort a wide sample as the source does. */
  public static boolean agrees(Catalog catalog, Collation collation) {
    if (!TextOrder.exists(collation)) {
      return false;
    }
    Type type = Type.TEXT.withCollation(collation);
    Comparator<Object> order = Comparisons.of(type);
    ValueKeys.Writer keys = ValueKeys.ordering(type);
    List<String> sorted = catalog.sort(sample(), collation);
    for (int i = 1; i < sorted.size(); i++) {
      String before = sorted.get(i - 1);
      String after = sorted.get(i);
      if (order.compare(before, after) >= 0 || keys.key(before).compareTo(keys.key(after)) >= 0) {
        return false;
      }
    }
    return true;
  }

  private static List<String> sample() {
    Set<String> sample = new LinkedHashSet<>();
    for (int[] range : RANGES) {
      for (int codePoint = range[0]; codePoint <= range[1]; codePoint++) {
        sample.add(Character.toString(codePoint));
        sample.add("a" + Character.toString(codePoint) + "b");
      }
    }
    for (char first = 'a'; first <= 'z'; first++) {
      for (char second = 'a'; second <= 'z'; second++) {
        sample.add("" + first + second);
      }
    }
    sample.addAll(List.of("cote", "coté", "côte", "côté", "a2", "a10"));
    Random random = new Random(1);
    for (String alphabet : ALPHABETS) {
      for (int i = 0; i < WORDS; i++) {
        StringBuilder word = new StringBuilder();
        for (int length = random.nextInt(7); length > 0; length--) {
          word.append(alphabet.charAt(random.nextInt(alphabet.length())));
        }
        sample.add(word.toString());
      }
    }
    return List.copyOf(sample);
  }
}
