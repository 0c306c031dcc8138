package io.freshet.sql.token;

import java.util.List;

/** A cursor over the tokens of one statement. Past the last one it gives END for ever. */
public final class Tokens {
  private final List<Token> tokens;
  private final Token end;
  private int next;

  /** Takes at least one token. */
  public Tokens(List<Token> tokens) {
    this.tokens = tokens;
    Token last = tokens.get(tokens.size() - 1);
    this.end =
        new Token(Token.Kind.END, "", last.place().at(last.end()), last.end(), last.dialect());
  }

  public Token peek() {
    return peek(0);
  }

  /** The token so many after the next one; -1 is the one last taken. */
  public Token peek(int ahead) {
    int index = next + ahead;
    return index >= 0 && index < tokens.size() ? tokens.get(index) : end;
  }

  public Token take() {
    Token token = peek();
    next++;
    return token;
  }

  public boolean atEnd() {
    return next >= tokens.size();
  }

  /** Whether these keywords or symbols come next, in this order. */
  public boolean at(String... symbols) {
    for (int i = 0; i < symbols.length; i++) {
      if (!peek(i).is(symbols[i])) {
        return false;
      }
    }
    return true;
  }

  /** Takes these keywords or symbols if all of them come next. */
  public boolean accept(String... symbols) {
    boolean found = at(symbols);
    if (found) {
      next += symbols.length;
    }
    return found;
  }

  /** How far ahead the token is that follows the parentheses which open {@code ahead} from here. */
  public int afterParentheses(int ahead) {
    int depth = 0;
    int index = ahead;
    do {
      Token token = peek(index++);
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    } while (depth > 0 && next + index < tokens.size());
    return index;
  }

  /** Takes the parentheses that open here, with all that is in them. */
  public void skipParentheses() {
    next += afterParentheses(0);
  }

  /** Takes all that is left. */
  public List<Token> rest() {
    List<Token> rest = tokens.subList(Math.min(next, tokens.size()), tokens.size());
    next = tokens.size();
    return rest;
  }
}
