package io.freshet.sql.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits text as PostgreSQL does under {@code standard_conforming_strings}. */
public final class Lexer {
  private static final String OPERATOR_CHARS = "+-*/<>=~!@#%^&|`?";
  private static final Pattern NUMBER =
      Pattern.compile(
          "0[xX][\\p{XDigit}_]++|0[oO][0-7_]++|0[bB][01_]++"
              + "|(?:\\d[\\d_]*+(?:\\.[\\d_]*+)?|\\.\\d[\\d_]*+)(?:[eE][-+]?\\d[\\d_]*+)?");
  private static final Pattern DOLLAR_QUOTE =
      Pattern.compile("\\$(?:[A-Za-z_\\P{ASCII}][\\w\\P{ASCII}]*+)?\\$");
  private static final Pattern UESCAPE = Pattern.compile("(?i)\\s*+uescape\\s*+'([^'])'");

  private final Place file;
  private final String text;
  private int next;

  public Lexer(String fileName, String text) {
    this.file = new Place(fileName, text, 0);
    this.text = text;
  }

  /**
   * The tokens up to the next semicolon, or one psql command. Empty at the end of the text.
   *
   * @throws FreshetException if a quote or a comment never ends, or the statement is too long
   */
  public List<Token> statement() {
    List<Token> tokens = new ArrayList<>();
    for (skipBlanks(); next < text.length(); skipBlanks()) {
      Token token = token(tokens.isEmpty());
      if (token.kind() == Token.Kind.COMMAND) {
        return List.of(token);
      } else if (!token.is(";")) {
        tokens.add(token);
      } else if (!tokens.isEmpty()) {
        break;
      }
      if (tokens.size() > Limits.QUERY_TOKENS) {
        throw Limits.exceeded(
            tokens.get(0).place(), "the statement has more than %d tokens", Limits.QUERY_TOKENS);
      }
    }
    RepeatedOperands.check(tokens);
    return tokens;
  }

  private Token token(boolean first) {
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

  private Token token(Token.Kind kind, String value, int start) {
    return new Token(kind, value, file.at(start), next);
  }

  /** Moves to the quote that ends the prefix, if the prefix is here in either case. */
  private boolean accept(String prefix) {
    boolean found = text.regionMatches(true, next, prefix, 0, prefix.length());
    if (found) {
      next += prefix.length() - 1;
    }
    return found;
  }

  private @Nullable String match(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(next, text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    next = matcher.end();
    return matcher.group(matcher.groupCount());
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
    if (name.isEmpty()) {
      throw file.at(start)
          .error(
              ErrorCode.BAD_VIEWS_FILE,
              "a name in double quotes is empty",
              "Write a name there, or '' for an empty string.");
    }
    return token(Token.Kind.QUOTED_NAME, truncate(name), start);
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
      skipBlanks();
      if (!text.startsWith("'", next)
          || text.substring(end, next).chars().noneMatch(c -> c == '\n' || c == '\r')) {
        next = end;
        return body.toString();
      }
    }
  }

  private String quoted(char quote, boolean backslashes) {
    int start = next++;
    StringBuilder body = new StringBuilder();
    while (next < text.length()) {
      char c = text.charAt(next++);
      boolean more = next < text.length();
      if (c == quote && !(more && text.charAt(next) == quote)) {
        return body.toString();
      }
      body.append(c);
      if (c == quote) {
        next++;
      } else if (c == '\\' && backslashes && more) {
        body.append(text.charAt(next++));
      }
    }
    throw unterminated(quote == '"' ? "quoted name" : "string", start, String.valueOf(quote));
  }

  private void skipBlanks() {
    while (next < text.length()) {
      if (" \t\n\r\f\013".indexOf(text.charAt(next)) >= 0) {
        next++;
      } else if (text.startsWith("--", next)) {
        skipLine();
      } else if (text.startsWith("/*", next)) {
        skipComment();
      } else {
        return;
      }
    }
  }

  private void skipLine() {
    while (next < text.length() && text.charAt(next) != '\n' && text.charAt(next) != '\r') {
      next++;
    }
  }

  private void skipComment() {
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

  private FreshetException unterminated(String what, int start, String close) {
    return file.at(start)
        .error(
            ErrorCode.BAD_VIEWS_FILE,
            "unterminated " + what,
            "Close it with " + close + " where it should end.");
  }
}
