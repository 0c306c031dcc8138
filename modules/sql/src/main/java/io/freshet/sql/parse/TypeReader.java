package io.freshet.sql.parse;

import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.Set;

/** Finds where the name of a type ends. The source reads the name itself. */
final class TypeReader extends Speller {
  private static final Set<String> CHARACTER_TYPES = Set.of("character", "char", "nchar", "bit");
  private static final Set<String> INTERVAL_FIELDS =
      Set.of("year", "month", "day", "hour", "minute", "second");

  TypeReader(Tokens tokens) {
    super(tokens);
  }

  /** Takes a type and gives it as written. */
  String type() {
    Token first = tokens.peek();
    skip(baseLength());
    if (first.is("interval")) {
      intervalFields();
    }
    tokens.accept("array");
    while (tokens.accept("[")) {
      if (!tokens.at("]")) {
        tokens.take();
      }
      expect("]");
    }
    return first.through(tokens.peek(-1));
  }

  /** Whether a constant such as {@code timestamp(0) '2024-01-01'} comes next. */
  boolean atTypedString() {
    return tokens.peek().isFunctionName() && tokens.peek(baseLength()).kind() == Token.Kind.STRING;
  }

  Spelling typedString() {
    Token first = tokens.peek();
    int length = baseLength();
    skip(length);
    // Unlike in a cast, CHAR without a length does not mean CHAR(1) here.
    boolean unbounded = length == 1 && first.isAny(CHARACTER_TYPES) && !first.is("bit");
    String type = unbounded ? "bpchar" : first.through(tokens.peek(-1));
    Token string = tokens.take();
    if (first.is("interval") && intervalFields()) {
      type += " " + string.place().text().substring(string.end(), tokens.peek(-1).end());
    }
    return Spelling.form(Form.CAST, type, first, Spelling.form(Form.STRING, string.text(), string));
  }

  /** The number of tokens of the type that starts here, without interval fields and brackets. */
  private int baseLength() {
    int length = tokens.at("double", "precision") || tokens.at("national") ? 2 : 1;
    while (tokens.peek(length).is(".")) {
      length += 2;
    }
    if (tokens.peek(length - 1).isAny(CHARACTER_TYPES) && tokens.peek(length).is("varying")) {
      length++;
    }
    if (tokens.peek(length).is("(")) {
      length = tokens.afterParentheses(length);
    }
    boolean zone = tokens.peek(length).is("with") || tokens.peek(length).is("without");
    return zone && tokens.peek(length + 1).is("time") ? length + 3 : length;
  }

  private boolean intervalFields() {
    if (!tokens.peek().isAny(INTERVAL_FIELDS)) {
      return false;
    }
    skip(tokens.peek(1).is("to") ? 3 : 1);
    if (tokens.at("(")) {
      tokens.skipParentheses();
    }
    return true;
  }

  private void skip(int count) {
    for (int i = 0; i < count; i++) {
      tokens.take();
    }
  }
}
