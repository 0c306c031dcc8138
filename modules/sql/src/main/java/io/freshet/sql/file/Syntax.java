package io.freshet.sql.file;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.sql.token.Keywords;
import io.freshet.sql.token.Place;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.Locale;

/** The small pieces that all statements of a views file are made of, and their errors. */
final class Syntax {
  static final String VIEW =
      "Write: CREATE MATERIALIZED VIEW name [(column, ...)] [ON PREBUILT TABLE]"
          + " [REFRESH [FAST | COMPLETE | FORCE] [timing] [IN GROUP name]]"
          + " [KEEP DELTAS FOR '1 day'] AS query;";

  private Syntax() {}

  static Token name(Tokens tokens) {
    Token token = tokens.take();
    if (token.isLabel() && !token.isName()) {
      throw error(
          token.place(),
          "syntax error: expected a name, but found the keyword " + token,
          "Write a name there; a keyword can be one in " + Keywords.quotes(token.dialect()) + ".");
    } else if (!token.isName()) {
      throw expected("a name", token);
    }
    return token;
  }

  static TableReference qualifiedName(Tokens tokens) {
    Token first = name(tokens);
    if (!tokens.accept(".")) {
      return new TableReference(first, null, first);
    } else if (!tokens.peek().isLabel()) {
      throw expected("a name", tokens.peek());
    }
    return new TableReference(first, first.text(), tokens.take());
  }

  static void expect(Tokens tokens, String... symbols) {
    for (String symbol : symbols) {
      if (!tokens.accept(symbol)) {
        throw expected(symbol.toUpperCase(Locale.ROOT), tokens.peek());
      }
    }
  }

  static FreshetException expected(String what, Token found) {
    return expected(what, found, VIEW);
  }

  static FreshetException expected(String what, Token found, String fix) {
    return error(found.place(), "syntax error: expected " + what + ", but found " + found, fix);
  }

  static FreshetException error(Place place, String message, String fix) {
    return place.error(ErrorCode.BAD_VIEWS_FILE, message, fix);
  }
}
