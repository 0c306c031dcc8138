package io.freshet.sql.parse;

import io.freshet.sql.token.Limits;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Respells an expression as nested calls, by PostgreSQL's precedence of operators. */
final class PostgresExpressionSpeller extends Speller {
  /** From the loosest to the tightest. Subscripts and {@code ::} are tighter than all. */
  enum Precedence {
    NONE,
    OR,
    AND,
    NOT,
    IS,
    COMPARISON,
    /** Also BETWEEN, IN and SIMILAR TO. */
    LIKE,
    OTHER_OPERATOR,
    SUM,
    PRODUCT,
    POWER,
    AT_TIME_ZONE,
    COLLATE,
    SIGN
  }

  private static final Set<String> LIKE_WORDS = Set.of("between", "in", "like", "ilike", "similar");
  private static final Set<String> TRUTH_VALUES = Set.of("true", "false", "unknown");
  private static final Set<String> AFTER_LABEL = Set.of(",", ")", "from");

  private final QuerySpeller queries;
  private final TypeReader types;
  private final PostgresCallSpeller calls;
  private int nesting;

  PostgresExpressionSpeller(Tokens tokens, QuerySpeller queries) {
    super(tokens);
    this.queries = queries;
    this.types = new TypeReader(tokens);
    this.calls = new PostgresCallSpeller(tokens, queries, this);
  }

  Spelling expression() {
    return above(Precedence.NONE);
  }

  /** The longest expression whose operators all bind more tightly than the floor. */
  Spelling above(Precedence floor) {
    if (++nesting > 2 * Limits.NESTING) {
      throw Spelling.tooDeep(tokens.peek());
    }
    Spelling left = prefixed();
    for (Precedence next = precedence(); next.compareTo(floor) > 0; next = precedence()) {
      left = infix(left, next);
    }
    nesting--;
    return left;
  }

  private Precedence precedence() {
    Token token = tokens.peek();
    if (token.kind() == Token.Kind.OPERATOR) {
      return switch (token.text()) {
        case "=", "<>", "<", "<=", ">", ">=" -> Precedence.COMPARISON;
        case "+", "-" -> Precedence.SUM;
        case "*", "/", "%" -> Precedence.PRODUCT;
        case "^" -> Precedence.POWER;
        case "=>" -> throw Refusal.unsupported(token, "an argument given by name");
        default -> Precedence.OTHER_OPERATOR;
      };
    } else if (token.is("isnull") || token.is("notnull")) {
      return Precedence.IS;
    } else if (token.kind() != Token.Kind.WORD || tokens.peek(1).isAny(AFTER_LABEL)) {
      return Precedence.NONE;
    } else if (token.isAny(LIKE_WORDS) || (token.is("not") && tokens.peek(1).isAny(LIKE_WORDS))) {
      return Precedence.LIKE;
    }
    return switch (token.text()) {
      case "or" -> Precedence.OR;
      case "and" -> Precedence.AND;
      case "is" -> Precedence.IS;
      case "operator" -> tokens.peek(1).is("(") ? Precedence.OTHER_OPERATOR : Precedence.NONE;
      case "at" -> tokens.peek(1).is("time") ? Precedence.AT_TIME_ZONE : Precedence.NONE;
      case "collate" -> Precedence.COLLATE;
      case "overlaps" -> throw Refusal.unsupported(token, "OVERLAPS");
      default -> Precedence.NONE;
    };
  }

  private Spelling infix(Spelling left, Precedence precedence) {
    Token operator = tokens.peek();
    switch (precedence) {
      case OR, AND -> {
        List<Spelling> operands = new ArrayList<>(List.of(left));
        while (tokens.accept(operator.text())) {
          operands.add(above(precedence));
        }
        return Spelling.form(operator.is("or") ? Form.OR : Form.AND, "", operator, operands);
      }
      case IS -> {
        return test(left);
      }
      case LIKE -> {
        return membership(left);
      }
      case AT_TIME_ZONE -> {
        expect("at", "time", "zone");
        return Spelling.builtIn("timezone", operator, List.of(above(precedence), left));
      }
      case COLLATE -> {
        return Spelling.form(Form.COLLATE, tokens.take(), left, dottedName());
      }
      default -> {
        String symbol = symbol();
        return tokens.peek().isAny(QUANTIFIERS)
            ? quantified(symbol, operator, left)
            : Spelling.form(Form.OPERATOR, symbol, operator, left, above(precedence));
      }
    }
  }

  private String symbol() {
    Token first = tokens.take();
    if (!first.is("operator")) {
      return first.text();
    }
    expect("(");
    tokens.accept("pg_catalog", ".");
    Token symbol = tokens.take();
    if (!tokens.accept(")")) {
      throw Refusal.unsupported(first, "a user's operator");
    }
    return symbol.text();
  }

  private Spelling quantified(String symbol, Token operator, Spelling left) {
    Form form = tokens.take().is("all") ? Form.ALL : Form.ANY;
    return Spelling.form(
        form, symbol, operator, left, atSubquery() ? queries.subquery() : parenthesized());
  }

  private Spelling test(Spelling value) {
    Token is = tokens.take();
    boolean negated = is.is("notnull") || (is.is("is") && tokens.accept("not"));
    if (!is.is("is") || tokens.accept("null")) {
      // For a row, IS NOT NULL is not the negation of IS NULL.
      return Spelling.form(Form.IS, negated ? "not null" : "null", is, value);
    } else if (tokens.accept("distinct", "from")) {
      return not(negated, is, Spelling.form(Form.IS_DISTINCT, is, value, above(Precedence.IS)));
    } else if (tokens.peek().isAny(TRUTH_VALUES)) {
      return not(negated, is, Spelling.form(Form.IS, tokens.take().text(), is, value));
    }
    throw Refusal.unsupported(is, "IS " + tokens.peek().text().toUpperCase(Locale.ROOT));
  }

  private Spelling membership(Spelling value) {
    boolean negated = tokens.accept("not");
    Token word = tokens.take();
    if (word.is("between")) {
      tokens.accept("asymmetric");
      String label = tokens.accept("symmetric") ? "symmetric" : "";
      Spelling low = above(Precedence.NOT);
      expect("and");
      Spelling high = above(Precedence.LIKE);
      return not(negated, word, Spelling.form(Form.BETWEEN, label, word, value, low, high));
    } else if (word.is("in") && atSubquery()) {
      return not(negated, word, Spelling.form(Form.ANY, "=", word, value, queries.subquery()));
    } else if (word.is("in")) {
      List<Spelling> operands = listInParentheses(this::expression);
      operands.add(0, value);
      return not(negated, word, Spelling.form(Form.IN, "", word, operands));
    }
    boolean similar = word.is("similar");
    String symbol = (negated ? "!" : "") + (similar ? "~" : word.is("like") ? "~~" : "~~*");
    if (similar) {
      expect("to");
    } else if (tokens.peek().isAny(QUANTIFIERS)) {
      return quantified(symbol, word, value);
    }
    List<Spelling> pattern = new ArrayList<>(List.of(above(Precedence.LIKE)));
    if (tokens.accept("escape")) {
      pattern.add(above(Precedence.LIKE));
    }
    Spelling right =
        similar || pattern.size() > 1
            ? Spelling.builtIn(similar ? "similar_to_escape" : "like_escape", word, pattern)
            : pattern.get(0);
    return Spelling.form(Form.OPERATOR, symbol, word, value, right);
  }

  private Spelling prefixed() {
    Token first = tokens.peek();
    if (tokens.accept("not")) {
      return Spelling.form(Form.NOT, first, above(Precedence.NOT));
    } else if (first.kind() == Token.Kind.OPERATOR || tokens.at("operator", "(")) {
      boolean sign = first.is("-") || first.is("+");
      String symbol = symbol();
      return Spelling.form(
          Form.OPERATOR, symbol, first, above(sign ? Precedence.SIGN : Precedence.OTHER_OPERATOR));
    }
    Spelling value = primary();
    if (tokens.at("[")) {
      value = subscripts(value);
    }
    if (tokens.at(".")) {
      throw Refusal.unsupported(tokens.peek(), "a field of a composite value");
    }
    while (tokens.at("::")) {
      Token cast = tokens.take();
      value = Spelling.form(Form.CAST, types.type(), cast, value);
    }
    return value;
  }

  private Spelling subscripts(Spelling array) {
    Token first = tokens.peek();
    List<Spelling> indexes = new ArrayList<>(List.of(array));
    List<Spelling> bounds = new ArrayList<>(List.of(array));
    boolean slice = false;
    while (tokens.accept("[")) {
      Spelling index = tokens.at(":") ? Spelling.form(Form.OMITTED, first) : expression();
      indexes.add(index);
      if (tokens.accept(":")) {
        slice = true;
        bounds.add(index);
        bounds.add(tokens.at("]") ? Spelling.form(Form.OMITTED, first) : expression());
      } else {
        bounds.add(Spelling.form(Form.NUMBER, "1", first));
        bounds.add(index);
      }
      expect("]");
    }
    return Spelling.form(slice ? Form.SLICE : Form.SUBSCRIPT, "", first, slice ? bounds : indexes);
  }

  /** An expression without operators outside its own parentheses. */
  Spelling primary() {
    Token first = tokens.peek();
    if (first.kind() == Token.Kind.NUMBER || first.kind() == Token.Kind.STRING) {
      Form form = tokens.take().kind() == Token.Kind.NUMBER ? Form.NUMBER : Form.STRING;
      return Spelling.form(form, first.text(), first);
    } else if (first.kind() == Token.Kind.BIT_STRING) {
      throw Refusal.unsupported(first, "a bit string");
    } else if (atSubquery()) {
      return Spelling.form(Form.SCALAR_QUERY, first, queries.subquery());
    } else if (first.is("(")) {
      return parenthesized();
    } else if (tokens.accept("null")) {
      return Spelling.form(Form.NULL, first);
    } else if (tokens.accept("true") || tokens.accept("false")) {
      return Spelling.form(Form.BOOLEAN, first.text(), first);
    } else if (tokens.accept("case")) {
      return choice(first);
    } else if (tokens.accept("cast", "(")) {
      Spelling value = expression();
      expect("as");
      String type = types.type();
      expect(")");
      return Spelling.form(Form.CAST, type, first, value);
    } else if (tokens.accept("array")) {
      return tokens.at("[")
          ? array(first)
          : Spelling.form(Form.ARRAY_QUERY, first, queries.subquery());
    } else if (tokens.at("exists", "(")) {
      return Spelling.form(Form.EXISTS, tokens.take(), queries.subquery());
    } else if (tokens.at("row", "(")) {
      return Spelling.form(Form.ROW, "", tokens.take(), listInParentheses(this::expression));
    } else if (types.atTypedString()) {
      return types.typedString();
    } else if (atCall()) {
      return calls.call();
    }
    return first.isName() ? dottedName() : calls.keywordValue();
  }

  private Spelling parenthesized() {
    Token first = tokens.peek();
    List<Spelling> items = listInParentheses(this::expression);
    return items.size() == 1 ? items.get(0) : Spelling.form(Form.ROW, "", first, items);
  }

  private Spelling array(Token first) {
    expect("[");
    List<Spelling> elements =
        tokens.at("]")
            ? List.of()
            : list(() -> tokens.at("[") ? array(tokens.peek()) : expression());
    expect("]");
    return Spelling.form(Form.ARRAY, "", first, elements);
  }

  private Spelling choice(Token first) {
    boolean simple = !tokens.at("when");
    List<Spelling> operands = caseOperands(first, this::expression);
    return Spelling.form(simple ? Form.SIMPLE_CASE : Form.CASE, "", first, operands);
  }
}
