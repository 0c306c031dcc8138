package io.freshet.sql.parse;

import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Respells the clauses of a query, one after another. How they nest and how set operations bind is
 * left to Calcite.
 */
final class QuerySpeller extends Speller {
  private static final Set<String> SET_OPERATION =
      Set.of("union", "intersect", "except", "all", "distinct");
  private static final Set<String> AFTER_FROM = Set.of("where", "group", "having", "window");
  private static final Set<String> LIMITS = Set.of("order", "limit", "offset", "fetch");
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

  private final ExpressionSpeller expressions;
  private final FromSpeller from;

  QuerySpeller(Tokens tokens) {
    super(tokens);
    this.expressions = new ExpressionSpeller(tokens, this);
    this.from = new FromSpeller(tokens, this, expressions);
  }

  Spelling statement() {
    Spelling query = clauses(new Spelling(tokens.peek()));
    if (!tokens.atEnd()) {
      throw Refusal.unexpected(tokens.peek());
    }
    return query;
  }

  /** A query in parentheses. */
  Spelling subquery() {
    Spelling out = new Spelling(tokens.peek()).add("(");
    expect("(");
    if (tokens.at("(")) {
      // Calcite takes a second parenthesis for the start of a join, which ORDER BY cannot follow.
      // An idle WITH, under a name that no user can write, tells it that this is a query.
      out.add("WITH \"%00\" AS (VALUES (1))");
    }
    clauses(out);
    expect(")");
    return out.add(")");
  }

  private Spelling clauses(Spelling out) {
    while (!tokens.atEnd() && !tokens.at(")")) {
      if (tokens.at("(")) {
        out.add(subquery());
      } else if (tokens.peek().isAny(LIMITS)) {
        orderAndLimits(out);
      } else {
        clause(tokens.take(), out);
      }
    }
    return out;
  }

  private void clause(Token keyword, Spelling out) {
    if (keyword.kind() != Token.Kind.WORD) {
      throw Refusal.unexpected(keyword);
    }
    out.add(new Spelling(keyword).add(keyword.is("table") ? "SELECT * FROM" : keyword.text()));
    switch (keyword.text()) {
      case "with" -> with(out);
      case "select" -> {
        selectList(out);
        if (tokens.peek().isAny(AFTER_FROM)) {
          // Calcite wants a FROM before these. One row of no columns is as good as none.
          out.add("FROM (SELECT").add(Spelling.form(Form.NO_COLUMNS, keyword)).add(")");
        }
      }
      case "values" -> out.addList(list(this::row));
      case "from", "table" -> from.items(out);
      case "where", "having" -> out.add(expressions.expression());
      case "group" -> groupBy(out);
      case "window" -> out.addList(list(this::namedWindow));
      case "for" ->
          throw new Refusal(keyword.place(), "a view cannot lock rows", "remove the FOR clause");
      default -> {
        if (!keyword.isAny(SET_OPERATION)) {
          throw Refusal.unexpected(keyword);
        }
      }
    }
  }

  private void with(Spelling out) {
    if (tokens.accept("recursive")) {
      out.add("RECURSIVE");
    }
    do {
      out.add(Spelling.name(label()));
      columnNames(out);
      expect("as");
      tokens.accept("not");
      tokens.accept("materialized");
      out.add("AS").add(subquery());
      if (tokens.at("search") || tokens.at("cycle")) {
        throw Refusal.unsupported(tokens.peek(), "recursion");
      }
      out.add(tokens.at(",") ? "," : "");
    } while (tokens.accept(","));
  }

  private void selectList(Spelling out) {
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

  private Spelling row() {
    return new Spelling(tokens.peek())
        .add("ROW(")
        .addList(listInParentheses(expressions::expression))
        .add(")");
  }

  private void groupBy(Spelling out) {
    expect("by");
    out.add("BY");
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

  private Spelling namedWindow() {
    Spelling name = Spelling.name(label());
    expect("as");
    return name.add("AS").add(window());
  }

  /** A window's definition in parentheses. */
  Spelling window() {
    Spelling out = new Spelling(tokens.peek()).add("(");
    expect("(");
    if (tokens.peek().isName() && !tokens.at("partition") && !atFrame()) {
      out.add(Spelling.name(tokens.take()));
    }
    if (tokens.accept("partition", "by")) {
      out.add("PARTITION BY").addList(list(expressions::expression));
    }
    List<Spelling> order = tokens.accept("order", "by") ? sortList() : new ArrayList<>();
    if (atFrame()) {
      order.add(frame());
    }
    expect(")");
    return out.add(order.isEmpty() ? "" : "ORDER BY").addList(order).add(")");
  }

  private boolean atFrame() {
    return tokens.at("rows") || tokens.at("range") || tokens.at("groups");
  }

  /** Calcite's own frames have no GROUPS, and only literals for distances. */
  private Spelling frame() {
    Token mode = tokens.take();
    boolean between = tokens.accept("between");
    Spelling start = bound();
    Spelling end =
        between && tokens.accept("and") ? bound() : Spelling.form(Form.BOUND, "row", mode);
    if (!tokens.accept("exclude", "no", "others") && tokens.at("exclude")) {
      throw Refusal.unsupported(tokens.peek(), "EXCLUDE in a window's frame");
    }
    return Spelling.form(Form.FRAME, mode.text(), mode, start, end);
  }

  private Spelling bound() {
    Token first = tokens.peek();
    List<Spelling> distance =
        tokens.accept("unbounded") || tokens.accept("current")
            ? List.of()
            : List.of(expressions.expression());
    return Spelling.form(Form.BOUND, label().text(), first, distance);
  }

  List<Spelling> sortList() {
    return list(this::sortItem);
  }

  private Spelling sortItem() {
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

  /** Calcite's own LIMIT takes neither expressions nor WITH TIES. */
  private void orderAndLimits(Spelling out) {
    out.add(new Spelling(tokens.peek()).add("ORDER BY"));
    List<Spelling> items = new ArrayList<>();
    while (tokens.peek().isAny(LIMITS)) {
      Token keyword = tokens.take();
      switch (keyword.text()) {
        case "order" -> {
          expect("by");
          items.addAll(sortList());
        }
        case "limit" -> {
          Spelling count =
              tokens.accept("all") ? Spelling.form(Form.NULL, keyword) : expressions.expression();
          items.add(Spelling.form(Form.LIMIT, keyword, count));
        }
        case "offset" -> {
          items.add(Spelling.form(Form.OFFSET, keyword, expressions.expression()));
          acceptRows();
        }
        default -> items.add(fetch(keyword));
      }
    }
    out.addList(items);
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
