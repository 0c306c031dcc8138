package io.freshet.sql.token;

import io.freshet.core.value.Dialect;
import java.util.Locale;
import java.util.Set;

/**
 * One token.
 *
 * @param text its value: a word (PostgreSQL's in lower case), a name or a string without quotes and
 *     escapes
 * @param end the index of the char after it
 */
public record Token(Kind kind, String text, Place place, int end, Dialect dialect) {
  /** The kinds of token. */
  public enum Kind {
    /** A keyword or a name without quotes. */
    WORD,
    QUOTED_NAME,
    STRING,
    BIT_STRING,
    NUMBER,
    OPERATOR,
    PUNCTUATION,
    /** A line for psql, which starts with a backslash. */
    COMMAND,
    END
  }

  /** Whether this is the keyword, operator or punctuation. */
  public boolean is(String symbol) {
    return isSymbol() && word().equals(symbol);
  }

  public boolean isAny(Set<String> symbols) {
    return isSymbol() && symbols.contains(word());
  }

  /** A keyword's text in lower case. */
  public String word() {
    return dialect == Dialect.MYSQL ? text.toLowerCase(Locale.ROOT) : text;
  }

  private boolean isSymbol() {
    return kind == Kind.WORD || kind == Kind.OPERATOR || kind == Kind.PUNCTUATION;
  }

  /** Whether this can be a name where keywords can be too: after AS, or after a dot. */
  public boolean isLabel() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  /** Whether this can name a table or a column. */
  public boolean isName() {
    return dialect == Dialect.MYSQL
        ? isLabel() && !isAny(Keywords.MYSQL)
        : isFunctionName() && !isAny(Keywords.FUNCTION_NAMES);
  }

  /** Whether this can name a function or a type. */
  public boolean isFunctionName() {
    return isLabel() && !isAny(Keywords.RESERVED);
  }

  public int start() {
    return place.offset();
  }

  /** The file's text from the start of this token to the end of another. */
  public String through(Token last) {
    return place.text().substring(start(), last.end);
  }

  /** The token as a message shows it. */
  @Override
  public String toString() {
    String written = through(this);
    return kind == Kind.END
        ? "the end of the statement"
        : '"' + (written.length() > 40 ? written.substring(0, 40) + "..." : written) + '"';
  }
}
