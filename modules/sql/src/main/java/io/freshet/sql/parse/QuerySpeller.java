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
abstract class QuerySpeller extends Speller {
  private static final Set<String> SET_OPERATION =
      Set.of("union", "intersect", "except", "all", "distinct");
  private static final Set<String> AFTER_FROM = Set.of("where", "group", "having", "window");
  private static final Set<String> LIMITS = Set.of("order", "limit", "offset", "fetch");

  QuerySpeller(Tokens tokens) {
    super(tokens);
  }

  abstract Spelling expression();

  /** The name of a column or a window, as the binder compares it. */
  abstract Spelling column(Token name);

  /** The name that WITH gives to a query. */
  abstract Spelling commonTable(Token name);

  abstract void selectList(Spelling out);

  abstract void from(Spelling out);

  /** What follows GROUP BY. */
  abstract void groupBy(Spelling out);

  /** One line of VALUES. */
  abstract Spelling row();

  abstract Spelling sortItem();

  /** What follows LIMIT, OFFSET or FETCH. */
  abstract List<Spelling> limit(Token keyword);

  /** Passes on names of columns in parentheses, if they come next. */
  final void columnNames(Spelling out) {
    if (tokens.at("(")) {
      out.add("(").addList(listInParentheses(() -> column(label()))).add(")");
    }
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
    switch (keyword.word()) {
      case "with" -> with(out);
      case "select" -> {
        selectList(out);
        if (tokens.peek().isAny(AFTER_FROM)) {
          // Calcite wants a FROM before these. One row of no columns is as good as none.
          out.add("FROM (SELECT").add(Spelling.form(Form.NO_COLUMNS, keyword)).add(")");
        }
      }
      case "values" -> out.addList(list(this::row));
      case "from", "table" -> from(out);
      case "where", "having" -> out.add(expression());
      case "group" -> {
        expect("by");
        groupBy(out.add("BY"));
      }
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
      out.add(commonTable(label()));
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

  private Spelling namedWindow() {
    Spelling name = column(label());
    expect("as");
    return name.add("AS").add(window());
  }

  /** A window's definition in parentheses. */
  Spelling window() {
    Spelling out = new Spelling(tokens.peek()).add("(");
    expect("(");
    if (tokens.peek().isName() && !tokens.at("partition") && !atFrame()) {
      out.add(column(tokens.take()));
    }
    if (tokens.accept("partition", "by")) {
      out.add("PARTITION BY").addList(list(this::expression));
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
    return Spelling.form(Form.FRAME, mode.word(), mode, start, end);
  }

  private Spelling bound() {
    Token first = tokens.peek();
    List<Spelling> distance =
        tokens.accept("unbounded") || tokens.accept("current") ? List.of() : List.of(expression());
    return Spelling.form(Form.BOUND, label().word(), first, distance);
  }

  List<Spelling> sortList() {
    return list(this::sortItem);
  }

  /** Calcite's own LIMIT takes neither expressions nor WITH TIES. */
  private void orderAndLimits(Spelling out) {
    out.add(new Spelling(tokens.peek()).add("ORDER BY"));
    List<Spelling> items = new ArrayList<>();
    while (tokens.peek().isAny(LIMITS)) {
      Token keyword = tokens.take();
      if (keyword.is("order")) {
        expect("by");
        items.addAll(sortList());
      } else {
        items.addAll(limit(keyword));
      }
    }
    out.addList(items);
  }
}
