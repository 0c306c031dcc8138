package io.freshet.sql.parse;

import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Respells calls of PostgreSQL's functions, those with keywords between their arguments included.
 */
final class PostgresCallSpeller extends Speller {
  private static final Set<String> KEYWORD_VALUES =
      Set.of(
          "current_date",
          "current_time",
          "current_timestamp",
          "localtime",
          "localtimestamp",
          "current_catalog",
          "current_role",
          "current_schema",
          "current_user",
          "session_user",
          "user");
  private static final Set<String> KEYWORD_FUNCTIONS =
      Set.of("coalesce", "nullif", "greatest", "least", "grouping");

  private static final List<String> INTERVAL_PARTS =
      List.of("years", "months", "weeks", "days", "hours", "mins", "secs");

  private final QuerySpeller queries;
  private final PostgresExpressionSpeller expressions;

  PostgresCallSpeller(Tokens tokens, QuerySpeller queries, PostgresExpressionSpeller expressions) {
    super(tokens);
    this.queries = queries;
    this.expressions = expressions;
  }

  /** A function that is written without parentheses, such as CURRENT_DATE. */
  Spelling keywordValue() {
    Token word = tokens.take();
    if (!word.isAny(KEYWORD_VALUES)) {
      throw Refusal.unexpected(word);
    }
    List<Spelling> precision =
        tokens.at("(") ? listInParentheses(expressions::expression) : List.of();
    return Spelling.builtIn(word.text(), word, precision);
  }

  Spelling call() {
    Token first = tokens.peek();
    boolean builtIn = tokens.accept("pg_catalog", ".");
    Token name = tokens.take();
    if (tokens.at(".")) {
      throw Refusal.unsupported(
          first, "the user's function " + name.text() + "." + tokens.peek(1).text() + "()");
    }
    expect("(");
    if (!builtIn && name.kind() == Token.Kind.WORD) {
      Spelling special = withKeywords(name);
      if (special != null) {
        expect(")");
        return special;
      }
    }
    List<Spelling> operands =
        name.text().equals("make_interval") && !tokens.at(")") ? intervalParts(name) : arguments();
    if (builtIn || name.isAny(KEYWORD_FUNCTIONS)) {
      operands.add(Spelling.form(Form.BUILT_IN, first));
    }
    if (tokens.accept("within", "group", "(", "order", "by")) {
      operands.add(Spelling.form(Form.WITHIN_GROUP, "", first, queries.sortList()));
      expect(")");
    }
    if (tokens.accept("filter", "(", "where")) {
      operands.add(Spelling.form(Form.FILTER, first, expressions.expression()));
      expect(")");
    }
    Spelling call = Spelling.form(Form.FUNCTION, name.text(), first, operands);
    if (tokens.accept("over")) {
      call.add("OVER").add(tokens.at("(") ? queries.window() : Spelling.name(label()));
    }
    return call;
  }

  private List<Spelling> arguments() {
    Token first = tokens.peek();
    boolean distinct = !tokens.accept("all") && tokens.accept("distinct");
    List<Spelling> operands = new ArrayList<>();
    if (!tokens.accept("*") && !tokens.at(")")) {
      operands.addAll(list(expressions::expression));
    }
    if (distinct) {
      operands.add(Spelling.form(Form.DISTINCT, first));
    }
    if (tokens.accept("order", "by")) {
      operands.add(Spelling.form(Form.ORDER_BY, "", first, queries.sortList()));
    }
    expect(")");
    return operands;
  }

  /** The one function whose arguments are usually given by name. Those left out are zero. */
  private List<Spelling> intervalParts(Token name) {
    List<Spelling> parts = new ArrayList<>();
    do {
      int place = parts.size();
      if (tokens.peek(1).kind() == Token.Kind.OPERATOR && tokens.peek(1).text().equals("=>")) {
        Token part = tokens.take();
        place = INTERVAL_PARTS.indexOf(part.text());
        if (place < 0) {
          throw Refusal.unsupported(part, "an argument given by name");
        }
        tokens.take();
      }
      while (parts.size() <= place) {
        parts.add(Spelling.form(Form.NUMBER, "0", name));
      }
      parts.set(place, expressions.expression());
    } while (tokens.accept(","));
    expect(")");
    return parts;
  }

  private @Nullable Spelling withKeywords(Token name) {
    return switch (name.text()) {
      case "extract" -> extract(name);
      case "position" -> position(name);
      case "trim" -> trim(name);
      case "substring", "overlay" -> substring(name);
      default -> null;
    };
  }

  private Spelling extract(Token name) {
    Token field = tokens.take();
    expect("from");
    return Spelling.builtIn(
        "extract",
        name,
        List.of(Spelling.form(Form.STRING, field.text(), field), expressions.expression()));
  }

  private Spelling position(Token name) {
    Spelling part = expressions.above(PostgresExpressionSpeller.Precedence.LIKE);
    expect("in");
    return Spelling.builtIn("position", name, List.of(expressions.expression(), part));
  }

  private Spelling trim(Token name) {
    String function =
        tokens.accept("leading") ? "ltrim" : tokens.accept("trailing") ? "rtrim" : "btrim";
    tokens.accept("both");
    tokens.accept("from");
    List<Spelling> arguments = list(expressions::expression);
    if (tokens.accept("from")) {
      arguments.addAll(0, list(expressions::expression));
    }
    return Spelling.builtIn(function, name, arguments);
  }

  private Spelling substring(Token name) {
    List<Spelling> arguments = list(expressions::expression);
    if (tokens.accept("placing")) {
      arguments.add(expressions.expression());
    }
    Spelling length = tokens.accept("for") ? expressions.expression() : null;
    if (tokens.accept("from")) {
      arguments.add(expressions.expression());
    } else if (length != null) {
      arguments.add(Spelling.form(Form.NUMBER, "1", name));
      length = Spelling.form(Form.CAST, "integer", name, length);
    }
    if (tokens.accept("for")) {
      length = expressions.expression();
    }
    if (length != null) {
      arguments.add(length);
    }
    return Spelling.builtIn(name.text(), name, arguments);
  }
}
