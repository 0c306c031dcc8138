package io.freshet.mysql.text;

import io.freshet.core.catalog.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A cursor over the tokens of a statement. Comments are skipped, but for those that the server
 * runs.
 */
public final class Words {
  /** A keyword, a bare name or a sign; or if quoted, a name or a string without its quotes. */
  private record Token(String text, boolean quoted) {}

  private static final Token END = new Token("", false);
  private static final Pattern EXECUTED_COMMENT = Pattern.compile("/\\*M?!(\\d{5,6})?");

  private final List<Token> tokens;
  private int next;

  private Words(List<Token> tokens) {
    this.tokens = tokens;
  }

  /** Reads a statement under the default SQL mode. */
  public static Words of(String sql) {
    return of(sql, "'\"");
  }

  /**
   * Reads a statement.
   *
   * @param escaping the quotes within which a backslash escapes, which the SQL mode decides
   */
  public static Words of(String sql, String escaping) {
    List<Token> tokens = new ArrayList<>();
    Matcher executed = EXECUTED_COMMENT.matcher(sql);
    boolean inComment = false;
    int at = 0;
    while (at < sql.length()) {
      char first = sql.charAt(at);
      if (first <= ' ') {
        at++;
      } else if (first == '#'
          || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '))) {
        at = after(sql, "\n", at);
      } else if (sql.startsWith("/*", at)) {
        boolean runs = executed.region(at, sql.length()).lookingAt();
        inComment |= runs;
        at = runs ? executed.end() : after(sql, "*/", at + 2);
      } else if (inComment && sql.startsWith("*/", at)) {
        inComment = false;
        at += 2;
      } else if (first == '\'' || first == '"' || first == '`') {
        at = readQuoted(sql, at, escaping.indexOf(first) >= 0, tokens);
      } else {
        int start = at++;
        while (isLetter(first) && at < sql.length() && isLetter(sql.charAt(at))) {
          at++;
        }
        tokens.add(new Token(sql.substring(start, at), false));
      }
    }
    return new Words(tokens);
  }

  public boolean atEnd() {
    return next >= tokens.size();
  }

  /** Whether one of these keywords or signs comes next. */
  public boolean at(String... choices) {
    return Arrays.stream(choices).anyMatch(choice -> is(next, choice));
  }

  /** Passes over these keywords or signs if they come next, in this order. */
  public boolean accept(String... sequence) {
    boolean found = isSequence(next, sequence);
    next += found ? sequence.length : 0;
    return found;
  }

  /** Passes over all up to and with the next such sequence. Without one, it stays where it is. */
  public boolean seek(String... sequence) {
    for (int place = next; place < tokens.size(); place++) {
      if (isSequence(place, sequence)) {
        next = place + sequence.length;
        return true;
      }
    }
    return false;
  }

  /** Whether such a sequence is still to come. */
  public boolean has(String... sequence) {
    return rest().seek(sequence);
  }

  /** Whether a name is still to come, quoted or not, in any case. */
  public boolean hasName(String name) {
    return tokens.stream().skip(next).anyMatch(token -> token.text().equalsIgnoreCase(name));
  }

  /** The next token's text; empty at the end. */
  public String take() {
    return token(next++).text();
  }

  /** The next name, which is in the given schema unless it has its own. */
  public TableName table(String schema) {
    accept(".");
    String first = take();
    return accept(".") ? new TableName(first, take()) : new TableName(schema, first);
  }

  /**
   * The rest, in the pieces between its commas. A closing parenthesis without a partner ends it.
   */
  public List<Words> list() {
    List<Words> items = new ArrayList<>();
    int start = Math.min(next, tokens.size());
    for (int depth = 0; !atEnd() && (depth > 0 || !at(")")); next++) {
      depth += at("(") ? 1 : at(")") ? -1 : 0;
      if (depth == 0 && at(",")) {
        items.add(new Words(tokens.subList(start, next)));
        start = next + 1;
      }
    }
    items.add(new Words(tokens.subList(start, Math.min(next, tokens.size()))));
    accept(")");
    return items;
  }

  /** A cursor of its own over what is still to come. */
  public Words rest() {
    return new Words(tokens.subList(Math.min(next, tokens.size()), tokens.size()));
  }

  private boolean isSequence(int place, String... sequence) {
    return IntStream.range(0, sequence.length).allMatch(i -> is(place + i, sequence[i]));
  }

  private boolean is(int place, String word) {
    return !token(place).quoted() && token(place).text().equalsIgnoreCase(word);
  }

  private Token token(int place) {
    return place < tokens.size() ? tokens.get(place) : END;
  }

  private static int readQuoted(String sql, int start, boolean escapes, List<Token> tokens) {
    char quote = sql.charAt(start);
    StringBuilder text = new StringBuilder();
    int at = start + 1;
    while (at < sql.length()) {
      char c = sql.charAt(at++);
      if (c == '\\' && escapes && at < sql.length()) {
        char escaped = sql.charAt(at++);
        int known = "0bnrtZ".indexOf(escaped);
        c = known < 0 ? escaped : "\0\b\n\r\t\032".charAt(known);
      } else if (c == quote) {
        if (at == sql.length() || sql.charAt(at) != quote) {
          break;
        }
        at++;
      }
      text.append(c);
    }
    tokens.add(new Token(text.toString(), true));
    return at;
  }

  private static boolean isLetter(char c) {
    return c >= 0x80 || c == '_' || c == '$' || Character.isLetterOrDigit(c);
  }

  private static int after(String sql, String end, int from) {
    int found = sql.indexOf(end, from);
    return found < 0 ? sql.length() : found + end.length();
  }
}
