package io.freshet.sql.function;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Rewrites a regular expression of PostgreSQL for RE2, and refuses any syntax whose meaning might
 * not carry over. Each character and class is spelled out, so RE2's own ideas of case and of
 * letters play no part.
 */
final class RegexTranslator {
  private static final int MAX_DEPTH = 50;
  private static final int MAX_SIZE = 5_000;
  private static final int MAX_BOUND = 255;

  /** No letter, digit or space stands above this code point. */
  private static final int LAST_IN_A_CLASS = 0x33FFF;

  private static final Pattern BOUND = Pattern.compile("\\{([0-9]{1,3})(?:,([0-9]{1,3})?)?}");
  private static final Pattern CLASS =
      Pattern.compile("\\[:(alpha|alnum|digit|upper|lower|space):]");

  /**
   * A translation.
   *
   * @param sameExtent whether RE2 ends a match where PostgreSQL does: if every quantifier is
   *     greedy, or in a chain with just one
   * @param chain whether there is no alternative and no repeated group, so that RE2 also divides a
   *     match among the groups as PostgreSQL does
   */
  record Regex(String re2, int groups, boolean sameExtent, boolean chain) {}

  private final String pattern;
  private final Supplier<Letters> letters;
  private final boolean anyCase;
  private int at;
  private int groups;
  private int quantifiers;
  private long size;
  private boolean greedy = true;
  private boolean chain = true;

  private RegexTranslator(String pattern, boolean anyCase, Supplier<Letters> letters) {
    this.pattern = pattern;
    this.letters = letters;
    this.anyCase = accept("(?i)") || anyCase;
  }

  static Regex translate(String pattern, boolean anyCase, Supplier<Letters> letters) {
    RegexTranslator translator = new RegexTranslator(pattern, anyCase, letters);
    String re2 = translator.alternatives(0);
    translator.require(translator.at == pattern.length());
    boolean sameExtent = translator.greedy || (translator.chain && translator.quantifiers == 1);
    return new Regex("(?s)" + re2, translator.groups, sameExtent, translator.chain);
  }

  private String alternatives(int depth) {
    require(depth <= MAX_DEPTH);
    List<String> branches = new ArrayList<>();
    do {
      StringBuilder branch = new StringBuilder();
      while (at < pattern.length() && !sees("|") && !sees(")")) {
        branch.append(piece(depth));
      }
      branches.add(branch.toString());
    } while (accept("|"));
    chain &= branches.size() == 1;
    // Groups keep RE2 from merging branches, which it gets wrong where they differ in case.
    return branches.size() == 1 ? branches.get(0) : "(" + String.join(")|(", branches) + ")";
  }

  private String piece(int depth) {
    if (accept("^") || accept("\\A")) {
      return "\\A";
    }
    if (accept("$") || accept("\\Z")) {
      return "\\z";
    }
    long before = size++;
    boolean group = sees("(");
    String atom = atom(depth);
    int start = at;
    Matcher bound = BOUND.matcher(pattern).region(at, pattern.length());
    if (bound.lookingAt()) {
      int least = Integer.parseInt(bound.group(1));
      int most = bound.group(2) == null ? least : Integer.parseInt(bound.group(2));
      require(least <= most && most <= MAX_BOUND && !bound.group().matches(".*[{,]0[0-9].*"));
      size += (size - before) * most;
      at = bound.end();
    } else if (!accept("*") && !accept("+") && !accept("?")) {
      require(size <= MAX_SIZE);
      return atom;
    }
    require(size <= MAX_SIZE);
    quantifiers++;
    chain &= !group;
    greedy &= !accept("?");
    return atom + pattern.substring(start, at);
  }

  private String atom(int depth) {
    if (accept("(")) {
      boolean captures = !accept("?:");
      groups += captures ? 1 : 0;
      String inner = alternatives(depth + 1);
      require(accept(")"));
      return (captures ? "(" : "(?:") + inner + ")";
    }
    if (accept(".")) {
      return ".";
    }
    BitSet set = new BitSet();
    boolean negated = false;
    if (accept("[")) {
      negated = accept("^");
      do {
        addBracketItem(set);
      } while (!accept("]"));
    } else if (!addShorthand(set)) {
      require("*+?{".indexOf(pattern.charAt(at)) < 0);
      addCharacter(set, character());
    }
    return spell(set, negated);
  }

  private void addBracketItem(BitSet set) {
    Matcher named = CLASS.matcher(pattern).region(at, pattern.length());
    if (named.lookingAt()) {
      at = named.end();
      boolean cased = named.group(1).matches("upper|lower");
      set.or(members(anyCase && cased ? "alpha" : named.group(1)));
    } else if (!addShorthand(set)) {
      int first = bracketCharacter();
      if (sees("-") && !sees("-]")) {
        at++;
        int last = bracketCharacter();
        require(first <= last);
        set.set(first, last + 1);
        IntStream.rangeClosed(first, last).forEach(c -> addCharacter(set, c));
      } else {
        addCharacter(set, first);
      }
    }
    require(!sees("-") || sees("-]"));
  }

  private int bracketCharacter() {
    require(!sees("[:") && !sees("[.") && !sees("[="));
    return character();
  }

  private boolean addShorthand(BitSet set) {
    for (String name : List.of("digit", "space", "word")) {
      String escape = "\\" + name.charAt(0);
      boolean complement = accept(escape.toUpperCase(Locale.ROOT));
      if (complement || accept(escape)) {
        BitSet members = members(name.equals("word") ? "alnum" : name);
        members.set('_', name.equals("word"));
        if (complement) {
          members.flip(0, Character.MAX_CODE_POINT + 1);
        }
        set.or(members);
        return true;
      }
    }
    return false;
  }

  private int character() {
    boolean escaped = accept("\\");
    require(at < pattern.length());
    int c = pattern.codePointAt(at);
    at += Character.charCount(c);
    if (!escaped || (c < 0x80 && !Character.isLetterOrDigit(c))) {
      return c;
    }
    int control = "tnvfr".indexOf(c);
    require(control >= 0);
    return '\t' + control;
  }

  private void addCharacter(BitSet set, int c) {
    if (anyCase) {
      set.set(letters.get().lower(c));
      set.set(letters.get().upper(c));
    } else {
      set.set(c);
    }
  }

  private BitSet members(String className) {
    IntPredicate member = letters.get().members(className);
    BitSet set = new BitSet();
    IntStream.rangeClosed(0, LAST_IN_A_CLASS).filter(member).forEach(set::set);
    return set;
  }

  private static String spell(BitSet set, boolean negated) {
    StringBuilder out = new StringBuilder(negated ? "[^" : "[");
    for (int from = set.nextSetBit(0); from >= 0; from = set.nextSetBit(set.nextClearBit(from))) {
      out.append("\\x{%x}-\\x{%x}".formatted(from, set.nextClearBit(from) - 1));
    }
    return out.append(']').toString();
  }

  private boolean sees(String text) {
    return pattern.startsWith(text, at);
  }

  private boolean accept(String text) {
    boolean found = sees(text);
    at += found ? text.length() : 0;
    return found;
  }

  private void require(boolean condition) {
    if (!condition) {
      throw new NotFastException(
          "the regular expression '" + pattern + "', from about character " + Math.max(at, 1),
          null);
    }
  }
}
