package io.freshet.sql.parse;

import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Respells calls of MySQL's functions. A keyword among the arguments joins the function's name, as
 * in {@code cast as signed}, or becomes a string.
 */
final class MysqlCallSpeller extends Speller {
  private static final Set<String> KEYWORD_VALUES =
      Set.of(
          "current_date",
          "current_time",
          "current_timestamp",
          "current_user",
          "localtime",
          "localtimestamp",
          "utc_date",
          "utc_time",
          "utc_timestamp");
  private static final Set<String> TRIMMED_ENDS = Set.of("both", "leading", "trailing");

  private final QuerySpeller queries;
  private final MysqlExpressionSpeller expressions;

  MysqlCallSpeller(Tokens tokens, QuerySpeller queries, MysqlExpressionSpeller expressions) {
    super(tokens);
    this.queries = queries;
    this.expressions = expressions;
  }

  /** A function that is written without parentheses. */
  Spelling keywordValue() {
    Token word = tokens.take();
    if (!word.isAny(KEYWORD_VALUES)) {
      throw Refusal.unexpected(word);
    }
    return Spelling.builtIn(word.word(), word, List.of());
  }

  /** A date moved by the {@code INTERVAL n unit} that comes next. */
  Spelling shift(String function, Token origin, Spelling date) {
    expect("interval");
    return Spelling.builtIn(function, origin, List.of(date, expression(), word()));
  }

  Spelling call() {
    Token name = tokens.take();
    if (name.kind() != Token.Kind.WORD) {
      throw Refusal.unsupported(name, "the stored function " + name.text() + "()");
    }
    expect("(");
    Spelling call =
        switch (name.word()) {
          case "cast", "convert" -> cast(name);
          case "extract" -> {
            Spelling unit = word();
            expect("from");
            yield Spelling.builtIn("extract", name, List.of(unit, expression()));
          }
          case "position" -> {
            Spelling part = expressions.arithmetic();
            expect("in");
            yield Spelling.builtIn("locate", name, List.of(part, expression()));
          }
          case "date_add", "adddate" -> shifted("date_add", name);
          case "date_sub", "subdate" -> shifted("date_sub", name);
          case "timestampadd", "timestampdiff" -> withUnit(name);
          case "trim" -> trim(name);
          default -> Spelling.builtIn(name.word(), name, arguments(name));
        };
    expect(")");
    if (tokens.at("ignore", "nulls") || tokens.at("from", "last", "over")) {
      throw Refusal.unexpected(tokens.peek());
    }
    tokens.accept("respect", "nulls");
    if (tokens.at("over") && (tokens.peek(1).is("(") || tokens.peek(1).isName())) {
      tokens.take();
      call.add("OVER").add(tokens.at("(") ? queries.window() : queries.column(label()));
    }
    return call;
  }

  private List<Spelling> arguments(Token name) {
    Token first = tokens.peek();
    boolean distinct = !tokens.accept("all") && tokens.accept("distinct");
    List<Spelling> operands = new ArrayList<>();
    if (!tokens.accept("*") && !tokens.at(")")) {
      operands.addAll(list(this::expression));
    }
    while (name.word().matches("substr|substring|mid")
        && (tokens.accept("from") || tokens.accept("for"))) {
      operands.add(expression());
    }
    if (distinct) {
      operands.add(Spelling.form(Form.DISTINCT, first));
    }
    if (name.is("group_concat")) {
      if (tokens.accept("order", "by")) {
        operands.add(Spelling.form(Form.ORDER_BY, "", first, queries.sortList()));
      }
      operands.add(
          tokens.accept("separator") ? expression() : Spelling.form(Form.STRING, ",", name));
    }
    return operands;
  }

  private Spelling shifted(String function, Token name) {
    Spelling date = expression();
    expect(",");
    return tokens.at("interval")
        ? shift(function, name, date)
        : Spelling.builtIn(
            function, name, List.of(date, expression(), Spelling.form(Form.STRING, "day", name)));
  }

  private Spelling withUnit(Token name) {
    Spelling unit = word();
    expect(",");
    Spelling first = expression();
    expect(",");
    Spelling second = expression();
    return name.is("timestampadd")
        ? Spelling.builtIn("date_add", name, List.of(second, first, unit))
        : Spelling.builtIn("timestampdiff", name, List.of(first, second, unit));
  }

  private Spelling trim(Token name) {
    String end = tokens.peek().isAny(TRIMMED_ENDS) ? tokens.take().word() : "both";
    String function = end.equals("both") ? "trim" : end.equals("leading") ? "ltrim" : "rtrim";
    tokens.accept("from");
    List<Spelling> arguments = new ArrayList<>(List.of(expression()));
    if (tokens.accept("from")) {
      arguments.add(0, expression());
    }
    return Spelling.builtIn(function, name, arguments);
  }

  /** The value, the type's numbers, and for text the character set if one is named. */
  private Spelling cast(Token name) {
    List<Spelling> operands = new ArrayList<>(List.of(expression()));
    if (tokens.accept("using")) {
      operands.add(word());
      return Spelling.builtIn("cast as char", name, operands);
    } else if (!tokens.accept(",")) {
      expect("as");
    }
    String type = label().word();
    if (!tokens.accept("integer") && !tokens.accept("int")) {
      tokens.accept("precision");
    }
    if (tokens.at("(")) {
      operands.addAll(listInParentheses(this::expression));
    }
    if (tokens.accept("charset") || tokens.accept("character", "set")) {
      operands.add(word());
    }
    return Spelling.builtIn("cast as " + type, name, operands);
  }

  private Spelling word() {
    Token word = tokens.take();
    return Spelling.form(Form.STRING, word.text().toLowerCase(Locale.ROOT), word);
  }

  private Spelling expression() {
    return expressions.expression();
  }
}
