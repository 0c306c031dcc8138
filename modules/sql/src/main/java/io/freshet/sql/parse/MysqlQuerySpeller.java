package io.freshet.sql.parse;

import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.math.BigInteger;
import java.util.List;
import java.util.Set;

/** Respells the clauses that MySQL writes in its own way. */
final class MysqlQuerySpeller extends QuerySpeller {
  private static final Set<String> HINTS =
      Set.of(
          "high_priority",
          "straight_join",
          "sql_small_result",
          "sql_big_result",
          "sql_buffer_result",
          "sql_cache",
          "sql_no_cache");
  private static final BigInteger MOST_ROWS = BigInteger.valueOf(Long.MAX_VALUE);

  private final MysqlNames names;
  private final MysqlExpressionSpeller expressions;
  private final MysqlFromSpeller from;

  MysqlQuerySpeller(Tokens tokens, boolean foldsTables) {
    super(tokens);
    this.names = new MysqlNames(foldsTables);
    this.expressions = new MysqlExpressionSpeller(tokens, this, names);
    this.from = new MysqlFromSpeller(tokens, this, names);
  }

  @Override
  Spelling expression() {
    return expressions.expression();
  }

  @Override
  Spelling column(Token name) {
    return MysqlNames.column(name);
  }

  @Override
  Spelling commonTable(Token name) {
    return names.defineCommonTable(name);
  }

  @Override
  void from(Spelling out) {
    from.items(out);
  }

  @Override
  Spelling row() {
    throw Refusal.unsupported(tokens.peek(-1), "VALUES");
  }

  @Override
  void selectList(Spelling out) {
    Token first = tokens.peek();
    while (tokens.peek().isAny(HINTS) || tokens.at("all") || atDistinct()) {
      out.add(atDistinct() ? "DISTINCT" : "");
      tokens.take();
    }
    if (tokens.atEnd()) {
      throw Refusal.unexpected(first);
    }
    out.addList(list(this::selectItem));
    tokens.accept("from", "dual");
  }

  private boolean atDistinct() {
    return tokens.at("distinct") || tokens.at("distinctrow");
  }

  private Spelling selectItem() {
    Spelling item = new Spelling(tokens.peek());
    if (tokens.accept("*")) {
      return item.add("*");
    }
    item.add(expression());
    boolean named = tokens.accept("as");
    if (tokens.peek().kind() == Token.Kind.STRING || tokens.peek().isName()) {
      item.add("AS").add(column(tokens.take()));
    } else if (named) {
      item.add("AS").add(column(label()));
    }
    return item;
  }

  @Override
  void groupBy(Spelling out) {
    Token first = tokens.peek();
    List<Spelling> keys = list(this::groupKey);
    if (tokens.accept("with", "rollup")) {
      out.add(Spelling.form(Form.ROLLUP, "", first, keys));
    } else {
      out.addList(keys);
    }
  }

  private Spelling groupKey() {
    Spelling key = expression();
    if (tokens.at("asc") || tokens.at("desc")) {
      throw new Refusal(
          tokens.peek().place(), "a direction in GROUP BY is not supported", "use ORDER BY");
    }
    return key;
  }

  /** NULL is less than every value. */
  @Override
  Spelling sortItem() {
    Token first = tokens.peek();
    Spelling value = expression();
    boolean descending = !tokens.accept("asc") && tokens.accept("desc");
    return Spelling.form(Form.SORT, descending ? "desc last" : "asc first", first, value);
  }

  @Override
  List<Spelling> limit(Token keyword) {
    if (!keyword.is("limit")) {
      throw Refusal.unexpected(keyword);
    }
    Spelling count = count();
    if (tokens.accept(",")) {
      return List.of(
          Spelling.form(Form.OFFSET, keyword, count), Spelling.form(Form.LIMIT, keyword, count()));
    }
    Spelling limit = Spelling.form(Form.LIMIT, keyword, count);
    return tokens.accept("offset")
        ? List.of(Spelling.form(Form.OFFSET, keyword, count()), limit)
        : List.of(limit);
  }

  /** The greatest unsigned number is how MySQL says "all". */
  private Spelling count() {
    Token count = tokens.take();
    if (count.kind() != Token.Kind.NUMBER) {
      throw Refusal.unexpected(count);
    }
    return Spelling.form(
        Form.NUMBER, new BigInteger(count.text()).min(MOST_ROWS).toString(), count);
  }
}
