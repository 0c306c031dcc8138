package io.freshet.sql.function;

import com.google.common.base.Suppliers;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.freshet.core.value.ArrayValue;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.expression.SetEvaluator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The functions of regular expressions. RE2 runs them, in time that is linear in the text. */
final class Regexes {
  /** What a function needs to know of a match. */
  private enum Need {
    EXISTENCE,
    EXTENT,
    GROUPS
  }

  private record Compiled(Pattern pattern, int groups, boolean global) {}

  private Regexes() {}

  static void register(FunctionTable.Section table) {
    FunctionTable.Section total = table.total();
    total.bound("~ !~ ~* !~*(text, text): boolean", Regexes::test);
    total.bound("~ !~ ~* !~*(bpchar, text): boolean", Regexes::test);
    total.bound("substring(text, text): text", Regexes::substring);
    for (String flags : List.of("", ", text")) {
      total.bound("regexp_like(text, text" + flags + "): boolean", Regexes::test);
      total.bound("regexp_match(text, text" + flags + "): text[]", Regexes::match);
      table.bound("regexp_replace(text, text, text" + flags + "): text", Regexes::replace);
      total.bound(
          "regexp_split_to_array(text, text" + flags + "): text[]",
          site -> {
            Compiled regex = compile(site, 2, "i", Need.EXTENT);
            return site.unary((String text) -> ArrayValue.of(new ArrayList<>(split(regex, text))));
          });
      table.set(
          "regexp_split_to_table(text, text" + flags + "): setof text",
          site -> {
            Compiled regex = compile(site, 2, "i", Need.EXTENT);
            return site.column((String text) -> split(regex, text));
          });
      table.set("regexp_matches(text, text" + flags + "): setof text[]", Regexes::matches);
      total.bound("similar_to_escape(text" + flags + "): text", Regexes::similar);
    }
    table.refused("substring(text, text, text): text");
    table.refused("regexp_replace(text, text, text, int): text");
  }

  private static Compiled compile(Site site, int flagsAt, String allowed, Need need) {
    String flags = site.size() > flagsAt ? site.constant(flagsAt, "set of flags") : "";
    if (!flags.matches("[" + allowed + "]*")) {
      throw new NotFastException(site.name() + " with the flags '" + flags + "'", null);
    }
    String source = site.bytewise().constant(1, "pattern");
    RegexTranslator.Regex regex =
        RegexTranslator.translate(
            source,
            flags.contains("i") || site.name().endsWith("*"),
            Suppliers.memoize(site::letters));
    if (need != Need.EXISTENCE && !regex.sameExtent()) {
      throw new NotFastException(site.name() + " with a quantifier that is not greedy", null);
    }
    if (need == Need.GROUPS && regex.groups() > 0 && !regex.chain()) {
      throw new NotFastException(
          site.name() + " with groups in a pattern that has | or repeats a group", null);
    }
    try {
      return new Compiled(
          Pattern.compile(regex.re2(), regex.chain() ? 0 : Pattern.LONGEST_MATCH),
          regex.groups(),
          flags.contains("g"));
    } catch (PatternSyntaxException e) {
      throw new NotFastException("the regular expression '" + source + "'", null);
    }
  }

  private static Evaluator test(Site site) {
    Pattern pattern = compile(site, 2, "i", Need.EXISTENCE).pattern();
    boolean wanted = !site.name().startsWith("!");
    return site.unary((String text) -> pattern.matcher(text).find() == wanted);
  }

  private static Evaluator substring(Site site) {
    Compiled regex = compile(site, 2, "i", Need.GROUPS);
    return site.unary(
        (String text) -> {
          Matcher matcher = regex.pattern().matcher(text);
          return matcher.find() ? matcher.group(Math.min(regex.groups(), 1)) : null;
        });
  }

  private static Evaluator match(Site site) {
    Compiled regex = compile(site, 2, "i", Need.GROUPS);
    return site.unary(
        (String text) -> {
          Matcher matcher = regex.pattern().matcher(text);
          return matcher.find() ? groups(regex, matcher) : null;
        });
  }

  private static SetEvaluator matches(Site site) {
    Compiled regex = compile(site, 2, "ig", Need.GROUPS);
    return site.column(
        (String text) -> {
          List<ArrayValue> found = new ArrayList<>();
          forEachMatch(regex, text, regex.global(), matcher -> found.add(groups(regex, matcher)));
          return found;
        });
  }

  private static ArrayValue groups(Compiled regex, Matcher matcher) {
    List<@Nullable Object> groups = new ArrayList<>();
    for (int i = Math.min(regex.groups(), 1); i <= regex.groups(); i++) {
      groups.add(matcher.group(i));
    }
    return ArrayValue.of(groups);
  }

  private static void forEachMatch(
      Compiled regex, String text, boolean all, Consumer<Matcher> action) {
    Matcher matcher = regex.pattern().matcher(text);
    int from = 0;
    while (matcher.find(from)) {
      action.accept(matcher);
      from = matcher.end();
      boolean empty = matcher.start() == from;
      if (!all || (empty && from == text.length())) {
        return;
      }
      from += empty ? Character.charCount(text.codePointAt(from)) : 0;
    }
  }

  /** An empty match does not split at either end, nor straight after another match. */
  private static List<String> split(Compiled regex, String text) {
    List<String> fields = new ArrayList<>();
    int[] done = {0};
    forEachMatch(
        regex,
        text,
        true,
        matcher -> {
          if (matcher.start() < text.length() && matcher.end() > done[0]) {
            fields.add(text.substring(done[0], matcher.start()));
            done[0] = matcher.end();
          }
        });
    fields.add(text.substring(done[0]));
    return fields;
  }

  private static Evaluator replace(Site site) {
    boolean plain =
        site.argument(2) instanceof Site.Constant constant
            && !String.valueOf(constant.value()).matches("(?s).*\\\\[1-9].*");
    Compiled regex = compile(site, 3, "ig", plain ? Need.EXTENT : Need.GROUPS);
    return site.ternary(
        (String text, String pattern, String replacement) -> {
          StringBuilder out = new StringBuilder();
          int[] done = {0};
          forEachMatch(
              regex,
              text,
              regex.global(),
              matcher -> {
                expand(replacement, regex, matcher, out.append(text, done[0], matcher.start()));
                done[0] = matcher.end();
              });
          return out.append(text, done[0], text.length()).toString();
        });
  }

  private static void expand(
      String replacement, Compiled regex, Matcher matcher, StringBuilder out) {
    int at = 0;
    while (at < replacement.length()) {
      char c = replacement.charAt(at++);
      int meaning =
          c == '\\' && at < replacement.length()
              ? "&123456789\\".indexOf(replacement.charAt(at))
              : -1;
      at += meaning < 0 ? 0 : 1;
      if (meaning < 0 || meaning > 9) {
        out.append(c);
      } else if (meaning <= regex.groups()) {
        out.append(matcher.group(meaning));
      }
      Strings.checkLength(out.length());
    }
  }

  /** The regular expression for a pattern of SIMILAR TO. */
  private static Evaluator similar(Site site) {
    String pattern = site.constant(0, "pattern");
    String escape = site.size() > 1 ? site.constant(1, "mark of escape") : "\\";
    if (Strings.length(escape) > 1
        || (!escape.isEmpty() && pattern.contains(escape + "\""))
        || pattern.matches("(?s).*\\[(\\^?]|[^]]*[\\[\\\\]).*")) {
      throw new NotFastException("the pattern '" + pattern + "' of SIMILAR TO", null);
    }
    int mark = Like.escapeCharacter(escape);
    StringBuilder out = new StringBuilder("^(?:");
    boolean escaped = false;
    boolean bracketed = false;
    for (int c : pattern.codePoints().toArray()) {
      if (escaped || c == mark) {
        out.append(escaped ? "\\" + Character.toString(c) : "");
        escaped = !escaped;
      } else if (bracketed || c == '[') {
        out.appendCodePoint(c);
        bracketed = c != ']';
      } else {
        out.append(
            switch (c) {
              case '%' -> ".*";
              case '_' -> ".";
              case '(' -> "(?:";
              case '\\', '.', '^', '$' -> "\\" + (char) c;
              default -> Character.toString(c);
            });
      }
    }
    return new Site.Constant(out + ")$");
  }
}
