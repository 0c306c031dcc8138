package io.freshet.sql.parse;

import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.List;
import java.util.Set;

/** Respells the clauses that PostgreSQL writes in its own way. */
final class PostgresQuerySpeller extends QuerySpeller {
  private static final Set<String> AFTER_SELECT_LIST =
      Set.of(
          ")",
          "from",
          "into",
          "where",
          "group",
          "having",
          "window",
          "union",
          "intersect",
          "except",
          "order",
          "limit",
          "offset",
          "fetch",
          "for");

  private final PostgresExpressionSpeller expressions;
  private final PostgresFromSpeller from;

  PostgresQuerySpeller(Tokens tokens) {
    super(tokens);
    this.expressions = new PostgresExpressionSpeller(tokens, this);
    this.from = new PostgresFromSpeller(tokens, this, expressions);
  }

  @Override
  Spelling expression() {
    return expressions.expression();
  }

  @Override
  Spelling column(Token name) {
    return Spelling.name(name);
  }

  @Override
  Spelling commonTable(Token name) {
    return Spelling.name(name);
  }

  @Override
  void from(Spelling out) {
    from.items(out);
  }

  @Override
  List<Spelling> limit(Token keyword) {
    if (keyword.is("limit")) {
      Spelling count = tokens.accept("all") ? Spelling.form(Form.NULL, keyword) : expression();
      return List.of(Spelling.form(Form.LIMIT, keyword, count));
    } else if (keyword.is("offset")) {
      Spelling offset = Spelling.form(Form.OFFSET, keyword, expression());
      acceptRows();
      return List.of(offset);
    }
    return List.of(fetch(keyword));
  }

  @Override
  void selectList(Spelling out) {
    Token first = tokens.peek();
    if (tokens.accept("distinct", "on")) {
      out.add(
              Spelling.form(
                  Form.DISTINCT_ON, "", first, listInParentheses(expressions::expression)))
          .add(",");
    } else if (tokens.accept("distinct") || tokens.accept("all")) {
      out.add(first.text());
    }
    if (atEndOfSelectList()) {
      out.add(Spelling.form(Form.NO_COLUMNS, first));
      return;
    }
    do {
      out.add(tokens.at("*") ? new Spelling(tokens.take()).add("*") : expressions.expression());
      if (tokens.accept("as") || (!atEndOfSelectList() && !tokens.at(","))) {
        out.add("AS").add(Spelling.name(label()));
      }
      out.add(tokens.at(",") ? "," : "");
    } while (tokens.accept(","));
  }

  private boolean atEndOfSelectList() {
    return tokens.atEnd() || tokens.peek().isAny(AFTER_SELECT_LIST);
  }

  @Override
  Spelling row() {
    return new Spelling(tokens.peek())
        .add("ROW(")
        .addList(listInParentheses(expressions::expression))
        .add(")");
  }

  @Override
  void groupBy(Spelling out) {

    if (tokens.at("distinct")) {
      out.add(Spelling.form(Form.DISTINCT_SETS, tokens.take())).add(",");
    }
    tokens.accept("all");
    out.addList(list(this::groupingItem));
  }

  private Spelling groupingItem() {
    Token first = tokens.peek();
    if (tokens.accept("(", ")")) {
      return Spelling.form(Form.ROW, first);
    } else if (tokens.accept("grouping", "sets")) {
      return Spelling.form(Form.GROUPING_SETS, "", first, listInParentheses(this::groupingItem));
    } else if (tokens.at("rollup", "(") || tokens.at("cube", "(")) {
      Form form = tokens.take().is("cube") ? Form.CUBE : Form.ROLLUP;
      return Spelling.form(form, "", first, listInParentheses(expressions::expression));
    }
    return expressions.expression();
  }

  @Override
  Spelling sortItem() {
    Token first = tokens.peek();
    Spelling value = expressions.expression();
    boolean descending = tokens.accept("desc") || tokens.accept("using", ">");
    if (!descending && !tokens.accept("asc")) {
      tokens.accept("using", "<");
    }
    boolean nullsFirst =
        tokens.accept("nulls", "first") || (!tokens.accept("nulls", "last") && descending);
    String label = (descending ? "desc" : "asc") + (nullsFirst ? " first" : " last");
    return Spelling.form(Form.SORT, label, first, value);
  }

  private Spelling fetch(Token keyword) {
    label();
    Spelling count = Spelling.form(Form.NUMBER, "1", keyword);
    if (!acceptRows()) {
      count = expressions.expression();
      acceptRows();
    }
    tokens.accept("only");
    return Spelling.form(Form.LIMIT, tokens.accept("with", "ties") ? "ties" : "", keyword, count);
  }

  private boolean acceptRows() {
    return tokens.accept("rows") || tokens.accept("row");
  }
}
