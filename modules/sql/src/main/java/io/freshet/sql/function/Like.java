package io.freshet.sql.function;

import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** LIKE and ILIKE. */
final class Like {
  private Like() {}

  static void register(FunctionTable.Section table) {
    // The padding of char(n) takes part in a match.
    table.bound("~~ !~~ ~~* !~~*(text, text): boolean", Like::bind);
    table.bound("~~ !~~ ~~* !~~*(bpchar, text): boolean", Like::bind);
    table.binary("like_escape(text, text): text", Like::withBackslashes);
  }

  private static Evaluator bind(Site site) {
    boolean wanted = !site.name().startsWith("!");
    UnaryOperator<String> fold = site.name().endsWith("*") ? site.letters()::lower : text -> text;
    if (site.argument(1) instanceof Site.Constant constant
        && constant.value() instanceof String pattern) {
      Predicate<String> test = compile(fold.apply(pattern));
      return site.bytewise().unary((String text) -> test.test(fold.apply(text)) == wanted);
    }
    return site.bytewise()
        .binary(
            (String text, String pattern) ->
                matches(fold.apply(text), fold.apply(pattern)) == wanted);
  }

  /** Most patterns are plain words between percent signs, which a search finds fastest. */
  private static Predicate<String> compile(String pattern) {
    if (pattern.contains("_") || pattern.contains("\\")) {
      return text -> matches(text, pattern);
    }
    String[] words = pattern.split("%", -1);
    if (words.length == 1) {
      return pattern::equals;
    }
    String last = words[words.length - 1];
    return text -> {
      if (!text.startsWith(words[0]) || !text.endsWith(last)) {
        return false;
      }
      int at = words[0].length();
      for (int i = 1; i < words.length - 1; i++) {
        int found = text.indexOf(words[i], at);
        if (found < 0) {
          return false;
        }
        at = found + words[i].length();
      }
      return at <= text.length() - last.length();
    };
  }

  /** On a mismatch only the latest percent sign need take more, so nothing is exponential. */
  private static boolean matches(String text, String pattern) {
    int t = 0;
    int p = 0;
    int resumeText = -1;
    int resumePattern = -1;
    while (t < text.length()) {
      int symbol = p < pattern.length() ? pattern.charAt(p) : -1;
      if (symbol == '%') {
        resumePattern = ++p;
        resumeText = t;
      } else if (symbol == '_') {
        t += Character.charCount(text.codePointAt(t));
        p++;
      } else if (symbol == '\\' && p + 1 == pattern.length()) {
        throw new EvaluationException("LIKE pattern must not end with escape character");
      } else if (symbol >= 0 && text.charAt(t) == pattern.charAt(symbol == '\\' ? p + 1 : p)) {
        t++;
        p += symbol == '\\' ? 2 : 1;
      } else if (resumeText < 0) {
        return false;
      } else {
        resumeText += Character.charCount(text.codePointAt(resumeText));
        t = resumeText;
        p = resumePattern;
      }
    }
    while (p < pattern.length() && pattern.charAt(p) == '%') {
      p++;
    }
    return p == pattern.length();
  }

  /** Rewrites a pattern with another escape character, or none, to one with backslashes. */
  private static String withBackslashes(String pattern, String escape) {
    int mark = escapeCharacter(escape);
    StringBuilder out = new StringBuilder();
    boolean escaped = false;
    for (int c : pattern.codePoints().toArray()) {
      if (c == mark && !escaped) {
        out.append('\\');
        escaped = true;
      } else {
        out.append(c == '\\' && !escaped ? "\\" : "").appendCodePoint(c);
        escaped = false;
      }
    }
    return out.toString();
  }

  /** The character of an ESCAPE clause, or -1 if it is empty. */
  static int escapeCharacter(String escape) {
    if (Strings.length(escape) > 1) {
      throw new EvaluationException("invalid escape string");
    }
    return escape.isEmpty() ? -1 : escape.codePointAt(0);
  }
}
