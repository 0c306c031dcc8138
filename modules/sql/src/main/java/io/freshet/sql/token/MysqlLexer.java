package io.freshet.sql.token;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.value.Dialect;
import java.util.Locale;
import java.util.regex.Pattern;

/** Splits text as MySQL does without the modes ANSI_QUOTES and NO_BACKSLASH_ESCAPES. */
final class MysqlLexer extends Lexer {
  private static final String NAME_CHAR = "[\\w$\\P{ASCII}]";
  private static final Pattern WORD = Pattern.compile(NAME_CHAR + "++");
  private static final Pattern BITS =
      Pattern.compile(
          "[xX]'\\p{XDigit}*+'|[bB]'[01]*+'|(?:0x\\p{XDigit}++|0b[01]++)(?!" + NAME_CHAR + ")");

  /** Digits that a letter follows start a name, unless that is an exponent. */
  private static final Pattern NUMBER =
      Pattern.compile(
          "(?:\\d++\\.\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?|\\d++(?:[eE][-+]?\\d++|(?!"
              + NAME_CHAR
              + "))");

  private static final Pattern OPERATOR =
      Pattern.compile("<=>|->>|->|<<|>>|<=|>=|<>|!=|&&|\\|\\||:=|[-+*/<>=~!%^&|]");

  /** Where the last name ended, and the last dot that directly followed a name. */
  private int afterName = -1;

  private int afterDot = -1;

  MysqlLexer(String fileName, String text) {
    super(fileName, text, Dialect.MYSQL);
  }

  @Override
  Token token(boolean first) {
    int start = next;
    char c = text.charAt(start);
    if (c == '\'' || c == '"') {
      return token(Token.Kind.STRING, Escapes.mysql(quoted(c, true)), start);
    } else if (c == '`') {
      String name = quoted(c, false);
      afterName = next;
      return token(Token.Kind.QUOTED_NAME, requireName(name, start), start);
    } else if (c == '.' && start == afterName) {
      afterDot = ++next;
      return token(Token.Kind.PUNCTUATION, ".", start);
    } else if (text.regionMatches(true, start, "n'", 0, 2)) {
      next++;
      return token(Token.Kind.WORD, "_utf8mb3", start);
    }
    String found;
    if (start != afterDot && (found = match(BITS)) != null) {
      String digits = found.substring(2).replace("'", "");
      boolean hex = found.substring(0, 2).toLowerCase(Locale.ROOT).contains("x");
      return token(Token.Kind.BIT_STRING, (hex ? "x" : "b") + digits, start);
    } else if (start != afterDot && (found = match(NUMBER)) != null) {
      return token(Token.Kind.NUMBER, found, start);
    } else if ((found = match(WORD)) != null) {
      Token word = token(Token.Kind.WORD, found, start);
      afterName = word.isName() || start == afterDot ? next : -1;
      return word;
    } else if ((found = match(OPERATOR)) != null) {
      return token(Token.Kind.OPERATOR, found.equals("!=") ? "<>" : found, start);
    }
    next++;
    return token(Token.Kind.PUNCTUATION, String.valueOf(c), start);
  }

  @Override
  boolean skipComment(boolean first) {
    if (text.startsWith("#", next)
        || (text.startsWith("--", next)
            && (next + 2 == text.length() || text.charAt(next + 2) <= ' '))) {
      skipLine();
      return true;
    } else if (!text.startsWith("/*", next)) {
      return false;
    }
    int end = text.indexOf("*/", next + 2);
    if (end < 0) {
      throw unterminated("comment", next, "*/");
    }
    // Between statements they are mysqldump's settings, which change nothing here.
    if (!first && (text.startsWith("/*!", next) || text.startsWith("/*M!", next))) {
      throw place(next)
          .error(
              ErrorCode.BAD_VIEWS_FILE,
              "a statement holds a comment that only some servers would run",
              "Write its text without the comment's marks, or remove it.");
    }
    next = end + 2;
    return true;
  }

  /** An editor starts a line after a lone carriage return, where the server's comment goes on. */
  private void skipLine() {
    boolean returned = false;
    for (; next < text.length() && text.charAt(next) != '\n'; next++) {
      returned |= text.charAt(next) == '\r';
      if (returned && text.charAt(next) > ' ') {
        throw place(next)
            .error(
                ErrorCode.BAD_VIEWS_FILE,
                "this follows a comment and a lone carriage return, which does not end one in MySQL",
                "Save the file with LF or CRLF line ends.");
      }
    }
  }
}
