package io.freshet.sql.parse;

import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** What the respellers of the several parts of a query share: one cursor, and its small steps. */
abstract class Speller {
  static final Set<String> QUANTIFIERS = Set.of("any", "some", "all");

  private static final Set<String> AFTER_QUERY =
      Set.of(")", "union", "intersect", "except", "order", "limit", "offset", "fetch", "for");

  final Tokens tokens;

  Speller(Tokens tokens) {
    this.tokens = tokens;
  }

  final void expect(String... symbols) {
    if (!tokens.accept(symbols)) {
      throw Refusal.unexpected(tokens.peek());
    }
  }

  final Token label() {
    if (!tokens.peek().isLabel()) {
      throw Refusal.unexpected(tokens.peek());
    }
    return tokens.take();
  }

  /** One or more items between commas. */
  final List<Spelling> list(Supplier<Spelling> item) {
    List<Spelling> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (tokens.accept(","));
    return items;
  }

  /** Any number of items in parentheses. */
  final List<Spelling> listInParentheses(Supplier<Spelling> item) {
    expect("(");
    List<Spelling> items = tokens.at(")") ? new ArrayList<>() : list(item);
    expect(")");
    return items;
  }

  /** What follows CASE: any subject, each WHEN and its THEN, and the ELSE, or NULL for it. */
  final List<Spelling> caseOperands(Token first, Supplier<Spelling> expression) {
    List<Spelling> operands = new ArrayList<>();
    if (!tokens.at("when")) {
      operands.add(expression.get());
    }
    while (tokens.accept("when")) {
      operands.add(expression.get());
      expect("then");
      operands.add(expression.get());
    }
    operands.add(tokens.accept("else") ? expression.get() : Spelling.form(Form.NULL, first));
    expect("end");
    return operands;
  }

  /** A name with its qualifiers, which may end in a star. */
  final Spelling dottedName() {
    Spelling name = new Spelling(tokens.peek()).add(Spelling.name(label()));
    while (tokens.accept(".")) {
      if (tokens.accept("*")) {
        return name.add(".*");
      }
      name.add(".").add(Spelling.name(label()));
    }
    return name;
  }

  /** Whether a call comes next: a name, perhaps qualified, and a parenthesis. */
  final boolean atCall() {
    return tokens.peek().isFunctionName()
        && (tokens.peek(1).is("(") || (tokens.peek(1).is(".") && tokens.peek(3).is("(")));
  }

  /** Whether a query in parentheses comes next, and not an expression or a join that starts so. */
  final boolean atSubquery() {
    return isSubquery(0);
  }

  private boolean isSubquery(int ahead) {
    Token first = tokens.peek(ahead + 1);
    return tokens.peek(ahead).is("(")
        && (first.is("select")
            || first.is("with")
            || first.is("table")
            || (first.is("values") && tokens.peek(ahead + 2).is("("))
            || (isSubquery(ahead + 1)
                && tokens.peek(tokens.afterParentheses(ahead + 1)).isAny(AFTER_QUERY)));
  }

  static Spelling not(boolean negated, Token origin, Spelling condition) {
    return negated ? Spelling.form(Form.NOT, origin, condition) : condition;
  }
}
