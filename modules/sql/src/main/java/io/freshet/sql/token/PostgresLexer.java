package io.freshet.sql.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.value.Dialect;
import java.util.regex.Pattern;

/** Splits text as PostgreSQL does under {@code standard_conforming_strings}. */
final class PostgresLexer extends Lexer {
  private static final String OPERATOR_CHARS = "+-*/<>=~!@#%^&|`?";
  private static final Pattern NUMBER =
      Pattern.compile(
          "0[xX][\\p{XDigit}_]++|0[oO][0-7_]++|0[bB][01_]++"
              + "|(?:\\d[\\d_]*+(?:\\.[\\d_]*+)?|\\.\\d[\\d_]*+)(?:[eE][-+]?\\d[\\d_]*+)?");
  private static final Pattern DOLLAR_QUOTE =
      Pattern.compile("\\$(?:[A-Za-z_\\P{ASCII}][\\w\\P{ASCII}]*+)?\\$");
  private static final Pattern UESCAPE = Pattern.compile("(?i)\\s*+uescape\\s*+'([^'])'");

  PostgresLexer(String fileName, String text) {
    super(fileName, text, Dialect.POSTGRESQL);
  }

  @Override
  Token token(boolean first) {
    int start = next;
    char c = text.charAt(start);
    if (c == '\'') {
      return token(Token.Kind.STRING, string(false), start);
    } else if (c == '"') {
      return name(quoted('"', false), start);
    } else if (accept("e'")) {
      return token(Token.Kind.STRING, Escapes.backslash(string(true)), start);
    } else if (accept("b'") || accept("x'")) {
      return token(Token.Kind.BIT_STRING, string(false), start);
    } else if (accept("n'")) {
      return token(Token.Kind.WORD, "nchar", start);
    } else if (accept("u&'")) {
      return token(Token.Kind.STRING, unicode(string(false)), start);
    } else if (accept("u&\"")) {
      return name(unicode(quoted('"', false)), start);
    } else if (startsWord(c)) {
      return word();
    } else if (c == '\\' && first) {
      skipLine();
      return token(Token.Kind.COMMAND, text.substring(start, next), start);
    } else if (OPERATOR_CHARS.indexOf(c) >= 0) {
      return operator();
    }
    String number = match(NUMBER);
    if (number != null) {
      return token(Token.Kind.NUMBER, number.replace("_", ""), start);
    }
    String tag = match(DOLLAR_QUOTE);
    if (tag != null) {
      int close = text.indexOf(tag, next);
      if (close < 0) {
        throw unterminated("dollar-quoted string", start, "its opening tag");
      }
      next = close + tag.length();
      return token(Token.Kind.STRING, text.substring(start + tag.length(), close), start);
    }
    next += text.startsWith("::", start) ? 2 : 1;
    return token(Token.Kind.PUNCTUATION, text.substring(start, next), start);
  }

  /** Moves to the quote that ends the prefix, if the prefix is here in either case. */
  private boolean accept(String prefix) {
    boolean found = text.regionMatches(true, next, prefix, 0, prefix.length());
    if (found) {
      next += prefix.length() - 1;
    }
    return found;
  }

  private static boolean startsWord(char c) {
    return c > 127 || c == '_' || Character.isLetter(c);
  }

  private Token word() {
    int start = next;
    StringBuilder word = new StringBuilder();
    for (; next < text.length(); next++) {
      char c = text.charAt(next);
      if (!startsWord(c) && !Character.isDigit(c) && c != '$') {
        break;
      }
      // The source folds only ASCII letters.
      word.append(c <= 127 ? Character.toLowerCase(c) : c);
    }
    return token(Token.Kind.WORD, truncate(word.toString()), start);
  }

  private Token name(String name, int start) {
    return token(Token.Kind.QUOTED_NAME, truncate(requireName(name, start)), start);
  }

  private static String truncate(String name) {
    byte[] bytes = name.getBytes(UTF_8);
    if (bytes.length <= Limits.NAME_BYTES) {
      return name;
    }
    int length = Limits.NAME_BYTES;
    while ((bytes[length] & 0xC0) == 0x80) {
      length--;
    }
    return new String(bytes, 0, length, UTF_8);
  }

  private Token operator() {
    int start = next;
    do {
      next++;
    } while (next < text.length()
        && next - start <= Limits.NAME_BYTES
        && OPERATOR_CHARS.indexOf(text.charAt(next)) >= 0
        && !text.startsWith("--", next)
        && !text.startsWith("/*", next));
    // Among the standard's own operators, a trailing sign belongs to the operand: a*-b.
    if (text.substring(start, next).chars().allMatch(c -> "+-*/<>=".indexOf(c) >= 0)) {
      while (next - start > 1 && "+-".indexOf(text.charAt(next - 1)) >= 0) {
        next--;
      }
    }
    String symbol = text.substring(start, next);
    return token(Token.Kind.OPERATOR, symbol.equals("!=") ? "<>" : symbol, start);
  }

  private String unicode(String body) {
    String escape = match(UESCAPE);
    return Escapes.unicode(body, escape == null ? "\\" : escape);
  }

  /** A string goes on in the next quotes if a line ends between the two. */
  private String string(boolean backslashes) {
    StringBuilder body = new StringBuilder();
    while (true) {
      body.append(quoted('\'', backslashes));
      int end = next;
      skipBlanks(false);
      if (!text.startsWith("'", next)
          || text.substring(end, next).chars().noneMatch(c -> c == '\n' || c == '\r')) {
        next = end;
        return body.toString();
      }
    }
  }

  private void skipLine() {
    while (next < text.length() && text.charAt(next) != '\n' && text.charAt(next) != '\r') {
      next++;
    }
  }

  @Override
  boolean skipComment(boolean first) {
    int start = next;
    if (text.startsWith("--", next)) {
      skipLine();
    } else if (text.startsWith("/*", next)) {
      skipNestedComments();
    }
    return next > start;
  }

  private void skipNestedComments() {
    int start = next;
    int depth = 0;
    do {
      if (next >= text.length()) {
        throw unterminated("comment", start, "*/");
      }
      int change = text.startsWith("/*", next) ? 1 : text.startsWith("*/", next) ? -1 : 0;
      depth += change;
      next += change == 0 ? 1 : 2;
    } while (depth > 0);
  }
}
