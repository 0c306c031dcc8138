package io.freshet.sql.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.text.Collator;
import com.ibm.icu.text.Normalizer2;
import com.ibm.icu.text.RuleBasedCollator;
import com.ibm.icu.text.UnicodeSet;
import com.ibm.icu.util.ULocale;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.json.Json;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.order.CodePointMap;
import io.freshet.sql.order.Weights;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Learns from the source how one collation compares text and changes its case. */
final class CollationLearner {
  /** Those with one level, and no contractions but Unicode's own. */
  private static final Pattern KNOWN =
      Pattern.compile(
          "(utf8(mb[34])?|ascii|latin1)_"
              + "(general|general_mysql500|swedish|unicode|unicode_520|0900|uca1400)?_?"
              + "(nopad_)?(ai_ci|ci|bin)");

  /** Follows each string of a question. No character has the weights of these two in a row. */
  private static final String SEPARATOR = "9~";

  private static final int STRINGS_IN_A_QUESTION = 16_384;

  /** Beyond the planes that have letters, weights count up within blocks of this size. */
  private static final int BLOCK = 0x8000;

  private static final String TRICKY = "aAbsSßeéÉæ lL·_9\t\u00a0йи\u0306\u0301日豈\uf900ｱ😀😁\u200b";
  private static final int PAIRS = 400;

  /** An answer depends only on the server's version, and takes some tenths of a second to get. */
  private static final Cache<List<String>, Optional<String>> LEARNT =
      CacheBuilder.newBuilder().softValues().build();

  private final Session session;
  private final String name;
  private final String charset;

  CollationLearner(Session session, String name) {
    this.session = session;
    this.name = name;
    this.charset = MysqlTypes.charset(name);
  }

  /** The JSON of its {@link Weights.Stored}. */
  String weights() {
    return remembered("weights", this::learnWeights)
        .orElseThrow(
            () ->
                new NotFastException(
                    "comparing text under the collation " + name,
                    "add COLLATE with the character set's default collation, or its _bin one"));
  }

  /** An encoded map from each character to how far the result of LOWER or UPPER lies from it. */
  String caseMap(String function) {
    return remembered(function, () -> learnCase(function))
        .orElseThrow(() -> new NotFastException(function + " under the collation " + name, null));
  }

  private Optional<String> remembered(String what, Supplier<Optional<String>> learning) {
    if (!KNOWN.matcher(name).matches()) {
      return Optional.empty();
    }
    List<String> key = List.of(session.version(), name, what);
    Optional<String> known = LEARNT.getIfPresent(key);
    if (known == null) {
      try {
        known = learning.get();
      } catch (QueryRejectedException e) {
        return Optional.empty();
      }
      LEARNT.put(key, known);
    }
    return known;
  }

  /** Those that the character set may have, and the first two of each block without letters. */
  private IntStream codePoints() {
    int last = charset.equals("utf8mb4") ? Character.MAX_CODE_POINT : 0xFFFF;
    return IntStream.rangeClosed(0, charset.startsWith("utf8") ? last : 0x2122)
        .filter(c -> c < Character.MIN_SURROGATE || c > Character.MAX_SURROGATE)
        .filter(c -> c < 0x34000 || c >> 12 == 0xE0 || c >> 1 == 0xE1000 >> 1 || c % BLOCK < 2);
  }

  private String collated(String text) {
    return "CONVERT(%s USING %s) COLLATE %s".formatted(Session.literal(text), charset, name);
  }

  private Optional<String> learnWeights() {
    boolean padded = session.ask(collated("a") + " = 'a '").equals("1");
    boolean unicode = name.matches(".*(unicode|0900|uca).*_ci");
    CodePointMap.Builder characters = new CodePointMap.Builder();
    Map<String, List<Integer>> contractions = new TreeMap<>();
    if (name.startsWith("utf8") && name.endsWith("_bin")) {
      characters.add(0, 0);
      characters.add(1, 1);
    } else {
      List<String> all = codePoints().mapToObj(Character::toString).toList();
      if (!weigh(all, (text, weights) -> characters.add(text.codePointAt(0), weights))) {
        return Optional.empty();
      }
    }
    String encoded = characters.build().encode();
    Weights apart = new Weights(new Weights.Stored(encoded, Map.of(), padded, unicode));
    BiConsumer<String, int[]> noteContraction =
        (text, weights) -> {
          if (!Arrays.equals(weights, apart.of(text))) {
            contractions.put(text, Ints.asList(weights));
          }
        };
    if (unicode && !weigh(possibleContractions(), noteContraction)) {
      return Optional.empty();
    }
    Weights.Stored stored = new Weights.Stored(encoded, contractions, padded, unicode);
    return agrees(new Weights(stored)) ? Optional.of(Json.write(stored)) : Optional.empty();
  }

  /** Passes on the weights of each string, and tells whether the answers had the expected form. */
  private boolean weigh(List<String> strings, BiConsumer<String, int[]> weights) {
    String separator = session.ask("HEX(WEIGHT_STRING(" + collated(SEPARATOR) + "))");
    int width = separator.length() / SEPARATOR.length();
    for (List<String> some : Lists.partition(strings, STRINGS_IN_A_QUESTION)) {
      String hex =
          session.askOnce(
              "HEX(WEIGHT_STRING(" + collated(String.join(SEPARATOR, some) + SEPARATOR) + "))");
      int at = 0;
      for (String text : some) {
        int start = at;
        while (at < hex.length() && !hex.startsWith(separator, at)) {
          at += width;
        }
        if (at >= hex.length()) {
          return false;
        }
        int[] own = new int[(at - start) / width];
        Arrays.setAll(
            own, i -> Integer.parseInt(hex, start + i * width, start + (i + 1) * width, 16));
        weights.accept(text, own);
        at += separator.length();
      }
      if (at != hex.length()) {
        return false;
      }
    }
    return true;
  }

  /** Unicode's own, what its letters decompose into, and the pairs that a language might join. */
  private List<String> possibleContractions() {
    UnicodeSet found = new UnicodeSet();
    try {
      ((RuleBasedCollator) Collator.getInstance(ULocale.ROOT))
          .getContractionsAndExpansions(found, null, true);
    } catch (Exception e) {
      throw new IllegalStateException("ICU lacks its root collation", e);
    }
    Normalizer2 normalizer = Normalizer2.getNFDInstance();
    IntStream.range(0, 0x20000)
        .filter(c -> c < 0xAC00 || c > 0xD7A3)
        .mapToObj(normalizer::getDecomposition)
        .filter(Objects::nonNull)
        .forEach(found::add);
    for (char first = 'a'; first <= 'z'; first++) {
      for (char second = 'a'; second <= 'z'; second++) {
        found.add("" + first + second);
      }
    }
    return found.strings().stream().filter(this::canHold).toList();
  }

  private boolean canHold(String text) {
    return text.codePoints()
        .allMatch(
            c ->
                switch (charset) {
                  case "utf8mb4" -> true;
                  case "utf8mb3" -> Character.isBmpCodePoint(c);
                  default -> c < (charset.equals("latin1") ? 0x100 : 0x80);
                });
  }

  /** Whether the source orders random strings, and matches their letters, as the weights say. */
  private boolean agrees(Weights weights) {
    int[] letters =
        IntStream.concat(TRICKY.codePoints(), IntStream.of(0x47FFF, 0xE7FFF, 0x10FFFD))
            .filter(c -> canHold(Character.toString(c)))
            .toArray();
    Random random = new Random(1);
    StringJoiner question = new StringJoiner(", ", "CONCAT(", ")");
    StringBuilder expected = new StringBuilder();
    for (int i = 0; i < PAIRS; i++) {
      String shared = word(letters, random);
      String a = shared + word(letters, random);
      String b = shared + word(letters, random);
      question.add("STRCMP(%s, %s) + 1".formatted(collated(a), collated(b)));
      expected.append(Integer.signum(weights.compare(a, b)) + 1);
    }
    for (int i = 1; i < letters.length; i++) {
      String a = Character.toString(letters[i - 1]);
      String b = Character.toString(letters[i]);
      question.add("%s LIKE %s".formatted(collated(a), collated(b)));
      expected.append(b.equals("_") || weights.matches(letters[i - 1], letters[i]) ? 1 : 0);
    }
    return session.askOnce(question.toString()).contentEquals(expected);
  }

  private static String word(int[] letters, Random random) {
    int[] chosen = random.ints(random.nextInt(3), 0, letters.length).map(i -> letters[i]).toArray();
    return new String(chosen, 0, chosen.length);
  }

  /**
   * The server changes case in place, and garbles a text in which a character grows. Such
   * characters are asked about alone, and get no distance unless they stay as they are.
   */
  private Optional<String> learnCase(String function) {
    CodePointMap.Builder distances = new CodePointMap.Builder();
    List<Integer> all = codePoints().filter(c -> c < 0x20000).boxed().toList();
    IntUnaryOperator other =
        function.equals("lower") ? UCharacter::toLowerCase : UCharacter::toUpperCase;
    IntPredicate grows = c -> c > 0x7F && c < 0x800 && other.applyAsInt(c) >= 0x800;
    for (List<Integer> some : Lists.partition(all, STRINGS_IN_A_QUESTION)) {
      int[] asked = some.stream().mapToInt(c -> grows.test(c) ? ' ' : c).toArray();
      String text = collated(new String(asked, 0, asked.length));
      int[] before = characters(text);
      int[] after = characters(function + "(" + text + ")");
      if (before.length != asked.length || after.length != asked.length) {
        return Optional.empty();
      }
      for (int i = 0; i < after.length; i++) {
        int c = some.get(i);
        if (grows.test(c) && !staysAlone(function, c)) {
          distances.add(c);
        } else {
          distances.add(c, after[i] - before[i]);
        }
      }
    }
    return Optional.of(distances.build().encode());
  }

  private boolean staysAlone(String function, int codePoint) {
    String text = collated(Character.toString(codePoint));
    return session.askOnce("HEX(%s(%s)) = HEX(%2$s)".formatted(function, text)).equals("1");
  }

  private int[] characters(String text) {
    String hex = session.askOnce("HEX(CONVERT(" + text + " USING utf8mb4))");
    return new String(HexFormat.of().parseHex(hex), UTF_8).codePoints().toArray();
  }
}
