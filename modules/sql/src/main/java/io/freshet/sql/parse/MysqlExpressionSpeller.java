package io.freshet.sql.parse;

import io.freshet.sql.token.Limits;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;

/** Respells an expression as nested calls, by MySQL's grammar. */
final class MysqlExpressionSpeller extends Speller {
  private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=", "<=>");
  private static final Set<String> PREDICATES = Set.of("in", "between", "like");
  private static final Set<String> REFUSED =
      Set.of("regexp", "rlike", "sounds", "member", "->", "->>", ":=");

  /** The operators between values, from the loosest to the tightest. */
  private static final List<Set<String>> ARITHMETIC =
      List.of(
          Set.of("|"),
          Set.of("&"),
          Set.of("<<", ">>"),
          Set.of("+", "-"),
          Set.of("*", "/", "%", "div", "mod"),
          Set.of("^"));

  private final QuerySpeller queries;
  private final MysqlNames names;
  private final MysqlCallSpeller calls;
  private int nesting;

  MysqlExpressionSpeller(Tokens tokens, QuerySpeller queries, MysqlNames names) {
    super(tokens);
    this.queries = queries;
    this.names = names;
    this.calls = new MysqlCallSpeller(tokens, queries, this);
  }

  Spelling expression() {
    return nested(() -> junction(Form.OR, Set.of("or", "||"), this::exclusion));
  }

  private Spelling nested(Supplier<Spelling> part) {
    if (++nesting > 2 * Limits.NESTING) {
      throw Spelling.tooDeep(tokens.peek());
    }
    Spelling spelling = part.get();
    nesting--;
    return spelling;
  }

  private Spelling junction(Form form, Set<String> symbols, Supplier<Spelling> term) {
    List<Spelling> terms = new ArrayList<>(List.of(term.get()));
    Token operator = tokens.peek();
    while (tokens.peek().isAny(symbols)) {
      tokens.take();
      terms.add(term.get());
    }
    return terms.size() == 1 ? terms.get(0) : Spelling.form(form, "", operator, terms);
  }

  private Spelling exclusion() {
    Spelling left = conjunction();
    while (tokens.at("xor")) {
      left = Spelling.form(Form.OPERATOR, "xor", tokens.take(), left, conjunction());
    }
    return left;
  }

  private Spelling conjunction() {
    return junction(Form.AND, Set.of("and", "&&"), this::negation);
  }

  private Spelling negation() {
    if (tokens.at("not")) {
      return Spelling.form(Form.NOT, tokens.take(), nested(this::negation));
    }
    Spelling left = predicate();
    while (tokens.at("is") || tokens.peek().isAny(COMPARISONS)) {
      left = tokens.at("is") ? test(left) : comparison(left);
    }
    return left;
  }

  private Spelling test(Spelling value) {
    Token is = tokens.take();
    boolean negated = tokens.accept("not");
    String word = label().word();
    return word.equals("null") || word.equals("unknown")
        ? Spelling.form(Form.IS, negated ? "not null" : "null", is, value)
        : not(negated, is, Spelling.form(Form.IS, word, is, value));
  }

  private Spelling comparison(Spelling left) {
    Token operator = tokens.take();
    if (tokens.peek().isAny(QUANTIFIERS) && tokens.peek(1).is("(")) {
      Form form = tokens.take().is("all") ? Form.ALL : Form.ANY;
      return Spelling.form(form, operator.text(), operator, left, queries.subquery());
    }
    return operator.is("<=>")
        ? not(true, operator, Spelling.form(Form.IS_DISTINCT, operator, left, predicate()))
        : Spelling.form(Form.OPERATOR, operator.text(), operator, left, predicate());
  }

  private Spelling predicate() {
    Spelling value = arithmetic();
    boolean negated = tokens.at("not");
    Token word = tokens.peek(negated ? 1 : 0);
    if (word.isAny(REFUSED) && (!word.isName() || tokens.peek(1).isAny(Set.of("like", "of")))) {
      throw Refusal.unsupported(word, word.text().toUpperCase(Locale.ROOT));
    } else if (!word.isAny(PREDICATES)) {
      return value;
    }
    tokens.accept("not");
    tokens.take();
    return not(negated, word, membership(word, value));
  }

  private Spelling membership(Token word, Spelling value) {
    if (word.is("between")) {
      Spelling low = arithmetic();
      expect("and");
      return Spelling.form(Form.BETWEEN, word, value, low, nested(this::predicate));
    } else if (word.is("in") && atSubquery()) {
      return Spelling.form(Form.ANY, "=", word, value, queries.subquery());
    } else if (word.is("in")) {
      List<Spelling> operands = listInParentheses(this::expression);
      operands.add(0, value);
      return Spelling.form(Form.IN, "", word, operands);
    }
    List<Spelling> operands = new ArrayList<>(List.of(value, operand()));
    if (tokens.accept("escape")) {
      operands.add(operand());
    }
    return Spelling.builtIn("like", word, operands);
  }

  /** An expression without comparisons outside its own parentheses. */
  Spelling arithmetic() {
    return arithmetic(0);
  }

  private Spelling arithmetic(int level) {
    if (level == ARITHMETIC.size()) {
      return operand();
    }
    Spelling left = arithmetic(level + 1);
    while (tokens.peek().isAny(ARITHMETIC.get(level))) {
      Token operator = tokens.take();
      String symbol = operator.is("mod") ? "%" : operator.word();
      if ((operator.is("+") || operator.is("-")) && tokens.at("interval")) {
        left = calls.shift(operator.is("+") ? "date_add" : "date_sub", operator, left);
      } else {
        left = Spelling.form(Form.OPERATOR, symbol, operator, left, arithmetic(level + 1));
      }
    }
    return left;
  }

  private Spelling operand() {
    Token first = tokens.peek();
    if (tokens.accept("+")) {
      return nested(this::operand);
    } else if (tokens.accept("-") || tokens.accept("~")) {
      return Spelling.form(Form.OPERATOR, first.text(), first, nested(this::operand));
    } else if (tokens.accept("!")) {
      return Spelling.form(Form.NOT, first, nested(this::operand));
    } else if (tokens.accept("binary")) {
      return Spelling.builtIn("cast as binary", first, List.of(nested(this::operand)));
    }
    Spelling value = primary();
    while (tokens.at("collate")) {
      Token collate = tokens.take();
      value = Spelling.form(Form.COLLATE, collate, value, MysqlNames.column(tokens.take()));
    }
    return value;
  }

  private Spelling primary() {
    Token first = tokens.peek();
    boolean beforeString = tokens.peek(1).kind() == Token.Kind.STRING;
    if (first.kind() == Token.Kind.NUMBER) {
      return Spelling.form(Form.NUMBER, first.text(), tokens.take());
    } else if (first.kind() == Token.Kind.STRING) {
      return string();
    } else if (first.kind() == Token.Kind.BIT_STRING) {
      Spelling digits = Spelling.form(Form.STRING, first.text(), tokens.take());
      return Spelling.builtIn("literal bits", first, List.of(digits));
    } else if (atSubquery()) {
      return Spelling.form(Form.SCALAR_QUERY, first, queries.subquery());
    } else if (tokens.accept("row", "(") || tokens.accept("(")) {
      List<Spelling> items = list(this::expression);
      expect(")");
      return items.size() == 1 ? items.get(0) : Spelling.form(Form.ROW, "", first, items);
    } else if (tokens.accept("null")) {
      return Spelling.form(Form.NULL, first);
    } else if (tokens.accept("true") || tokens.accept("false")) {
      return Spelling.form(Form.BOOLEAN, first.word(), first);
    } else if (tokens.accept("case")) {
      return choice(first);
    } else if (tokens.at("exists", "(")) {
      return Spelling.form(Form.EXISTS, tokens.take(), queries.subquery());
    } else if (beforeString && first.kind() == Token.Kind.WORD && isPrefix(first.word())) {
      return Spelling.builtIn("literal " + tokens.take().word(), first, List.of(string()));
    } else if (first.is("@")) {
      throw Refusal.unsupported(first, "a variable");
    } else if (first.isLabel() && tokens.peek(1).is("(")) {
      return calls.call();
    }
    return first.isName() ? column() : calls.keywordValue();
  }

  private static boolean isPrefix(String word) {
    return word.startsWith("_") || word.matches("date|time|timestamp");
  }

  /** Strings next to each other are one. */
  private Spelling string() {
    Token first = tokens.peek();
    StringBuilder text = new StringBuilder();
    while (tokens.peek().kind() == Token.Kind.STRING) {
      text.append(tokens.take().text());
    }
    return Spelling.form(Form.STRING, text.toString(), first);
  }

  private Spelling column() {
    Token first = tokens.peek();
    Spelling name = new Spelling(first);
    while (tokens.peek(1).is(".")) {
      name.add(names.range(label())).add(tokens.take().text());
    }
    if (tokens.accept("*")) {
      return name.add("*");
    }
    Token last = label();
    if (tokens.at("(")) {
      throw Refusal.unsupported(first, "the stored function " + last.text() + "()");
    }
    return name.add(MysqlNames.column(last));
  }

  private Spelling choice(Token first) {
    boolean simple = !tokens.at("when");
    List<Spelling> operands = caseOperands(first, this::expression);
    return simple
        ? Spelling.builtIn("case of", first, operands)
        : Spelling.form(Form.CASE, "", first, operands);
  }
}
