package io.freshet.sql.token;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.value.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits text into statements and tokens, by the rules of a dialect. */
public abstract sealed class Lexer permits PostgresLexer, MysqlLexer {
  private final Place file;
  private final Dialect dialect;
  final String text;
  int next;

  Lexer(String fileName, String text, Dialect dialect) {
    this.file = new Place(fileName, text, 0);
    this.text = text;
    this.dialect = dialect;
  }

  public static Lexer of(Dialect dialect, String fileName, String text) {
    return switch (dialect) {
      case POSTGRESQL -> new PostgresLexer(fileName, text);
      case MYSQL -> new MysqlLexer(fileName, text);
    };
  }

  /**
   * The tokens up to the next semicolon, or one psql command. Empty at the end of the text.
   *
   * @throws FreshetException if a quote or a comment never ends, or the statement is too long
   */
  public List<Token> statement() {
    List<Token> tokens = new ArrayList<>();
    for (skipBlanks(true); next < text.length(); skipBlanks(tokens.isEmpty())) {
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

  /** Takes the token that starts here, which may be the first of its statement. */
  abstract Token token(boolean first);

  /** Takes the comment that starts here, if one does. */
  abstract boolean skipComment(boolean first);

  final void skipBlanks(boolean first) {
    while (next < text.length()) {
      if (" \t\n\r\f\013".indexOf(text.charAt(next)) >= 0
          || (first && isResidue(text.charAt(next)))) {
        next++;
      } else if (!skipComment(first)) {
        return;
      }
    }
  }

  /**
   * What editors leave between statements, where no token starts so: the byte order mark of a file
   * that was appended, DOS's end of file, and a web page's blanks.
   */
  private static boolean isResidue(char c) {
    return c == '\uFEFF' || c == '\032' || c == '\u200B' || Character.isSpaceChar(c);
  }

  final Place place(int offset) {
    return file.at(offset);
  }

  final String requireName(String name, int start) {
    if (name.isEmpty()) {
      throw place(start)
          .error(
              ErrorCode.BAD_VIEWS_FILE,
              "a name in " + Keywords.quotes(dialect) + " is empty",
              "Write a name there, or '' for an empty string.");
    }
    return name;
  }

  final Token token(Token.Kind kind, String value, int start) {
    return new Token(kind, value, place(start), next, dialect);
  }

  final @Nullable String match(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(next, text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    next = matcher.end();
    return matcher.group(matcher.groupCount());
  }

  final String quoted(char quote, boolean backslashes) {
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
    throw unterminated(
        quote == dialect.quote("").charAt(0) ? "quoted name" : "string",
        start,
        String.valueOf(quote));
  }

  final FreshetException unterminated(String what, int start, String close) {
    return place(start)
        .error(
            ErrorCode.BAD_VIEWS_FILE,
            "unterminated " + what,
            "Close it with " + close + " where it should end.");
  }
}
