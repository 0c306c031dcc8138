package io.freshet.sql.parse;

import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.Set;

/** Respells a FROM clause of PostgreSQL's. */
final class PostgresFromSpeller extends Speller {
  private static final Set<String> JOIN_WORDS =
      Set.of("natural", "cross", "inner", "left", "right", "full", "outer", "join");

  private final QuerySpeller queries;
  private final PostgresExpressionSpeller expressions;

  PostgresFromSpeller(Tokens tokens, QuerySpeller queries, PostgresExpressionSpeller expressions) {
    super(tokens);
    this.queries = queries;
    this.expressions = expressions;
  }

  void items(Spelling out) {
    out.addList(list(this::joins));
  }

  /** Every join gets parentheses, since Calcite lets a comma bind as tightly as JOIN. */
  private Spelling joins() {
    Spelling left = item();
    while (tokens.peek().isAny(JOIN_WORDS)) {
      left = join(left);
    }
    return left;
  }

  private Spelling join(Spelling left) {
    Spelling out = new Spelling(tokens.peek()).add("(").add(left);
    boolean conditional = !tokens.at("natural") && !tokens.at("cross");
    while (tokens.peek().isAny(JOIN_WORDS) && !tokens.at("join")) {
      out.add(tokens.take().text());
    }
    expect("join");
    out.add("JOIN").add(conditional ? joins() : item());
    if (conditional && tokens.accept("using")) {
      queries.columnNames(out.add("USING"));
    } else if (conditional) {
      expect("on");
      out.add("ON").add(expressions.expression());
    }
    if (tokens.at("as")) {
      throw Refusal.unsupported(tokens.peek(), "an alias after USING");
    }
    return out.add(")");
  }

  private Spelling item() {
    Token first = tokens.peek();
    Spelling out = new Spelling(first);
    boolean lateral = tokens.accept("lateral");
    if (atSubquery()) {
      out.add(lateral ? "LATERAL" : "").add(queries.subquery());
    } else if (tokens.accept("(")) {
      Spelling joined = joins();
      expect(")");
      if (!atAlias()) {
        return joined;
      }
      out.add("(SELECT * FROM").add(joined).add(")");
    } else if (tokens.at("rows", "from")) {
      throw Refusal.unsupported(first, "ROWS FROM");
    } else if (tokens.accept("only")) {
      boolean enclosed = tokens.accept("(");
      out.add("TABLE(").add(Spelling.form(Form.ONLY, first, dottedName())).add(")");
      if (enclosed) {
        expect(")");
      }
    } else if (atCall() || !tokens.peek().isName()) {
      Spelling function = expressions.primary();
      if (tokens.accept("with", "ordinality")) {
        function = Spelling.form(Form.ORDINALITY, first, function);
      }
      out.add("TABLE(").add(function).add(")");
    } else {
      out.add(dottedName());
      tokens.accept("*");
    }
    if (atAlias()) {
      tokens.accept("as");
      out.add("AS").add(Spelling.name(label()));
      if (tokens.at("(") && tokens.peek(2).isLabel()) {
        throw Refusal.unsupported(tokens.peek(), "a function whose columns the query defines");
      }
      queries.columnNames(out);
    }
    if (tokens.at("tablesample")) {
      throw Refusal.unsupported(tokens.peek(), "TABLESAMPLE");
    }
    return out;
  }

  private boolean atAlias() {
    return tokens.at("as") || tokens.peek().isName();
  }
}
