package io.freshet.sql.file;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.sql.token.Lexer;
import io.freshet.sql.token.Limits;
import io.freshet.sql.token.Place;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads the statements of one views file. */
final class StatementReader {
  private static final String SYNTAX =
      "Write: CREATE MATERIALIZED VIEW name [(column, ...)] AS query;";
  private static final Set<String> SKIPPED = Set.of("set", "reset", "grant", "revoke", "comment");
  private static final Set<String> SKIPPED_ALTERATIONS =
      Set.of("owner", "cluster", "statistics", "storage", "compression");
  private static final Set<String> QUERY_STARTS = Set.of("select", "with", "values", "table", "(");

  private final Place start;
  private final Lexer lexer;
  private final List<ViewDefinition> views = new ArrayList<>();

  StatementReader(String fileName, String text) {
    this.start = new Place(fileName, text, 0);
    this.lexer = new Lexer(fileName, text);
  }

  ViewsFile file() {
    List<Place> skipped = new ArrayList<>();
    for (List<Token> next = lexer.statement(); !next.isEmpty(); next = lexer.statement()) {
      Tokens tokens = new Tokens(next);
      if (tokens.accept("create", "materialized", "view")) {
        view(tokens);
      } else if (tokens.accept("create", "index")) {
        index(tokens, false);
      } else if (tokens.accept("create", "unique", "index")) {
        index(tokens, true);
      } else if (isDumpNoise(next)) {
        requireAlone(next);
        skipped.add(next.get(0).place());
      } else {
        throw error(
            tokens.peek(tokens.at("create") ? 1 : 0),
            "a views file holds only CREATE MATERIALIZED VIEW and CREATE INDEX, but here is "
                + tokens.peek(tokens.at("create") ? 1 : 0),
            SYNTAX);
      }
    }
    if (views.isEmpty()) {
      throw start.error(ErrorCode.BAD_VIEWS_FILE, "the file defines no view", SYNTAX);
    }
    return new ViewsFile(List.copyOf(views), skipped.isEmpty() ? List.of() : notice(skipped));
  }

  ViewsFile loneQuery() {
    List<Token> query = lexer.statement();
    if (query.isEmpty()) {
      throw start.error(ErrorCode.BAD_QUERY, "the query is empty", "Give a SELECT statement.");
    }
    List<Token> more = lexer.statement();
    if (!more.isEmpty()) {
      throw error(more.get(0), "a second statement follows the query", "Give one query.");
    }
    ViewName name = new ViewName(null, "query");
    return new ViewsFile(
        List.of(
            new ViewDefinition(
                name, query.get(0).place(), List.of(), null, query(new Tokens(query)), List.of())),
        List.of());
  }

  private static List<String> notice(List<Place> skipped) {
    return List.of(
        skipped.get(0)
            + ": skipped "
            + (skipped.size() == 1 ? "1 statement" : skipped.size() + " statements")
            + " of pg_dump's (SET, OWNER, GRANT, COMMENT and the like)");
  }

  private static boolean isDumpNoise(List<Token> statement) {
    Tokens tokens = new Tokens(statement);
    return tokens.peek().kind() == Token.Kind.COMMAND
        || tokens.peek().isAny(SKIPPED)
        || tokens.at("select", "pg_catalog", ".", "set_config")
        || tokens.at("refresh", "materialized", "view")
        || (tokens.at("alter") && statement.stream().anyMatch(t -> t.isAny(SKIPPED_ALTERATIONS)));
  }

  /** Without this, a missing semicolon would hide a view in a statement that nobody checks. */
  private static void requireAlone(List<Token> statement) {
    for (Tokens tokens = new Tokens(statement); !tokens.atEnd(); tokens.take()) {
      if (tokens.at("create", "materialized")
          || tokens.at("create", "index")
          || tokens.at("create", "unique")) {
        throw error(
            tokens.peek(), "the statement before this one has no end", "Put a semicolon after it.");
      }
    }
  }

  private void view(Tokens tokens) {
    tokens.accept("if", "not", "exists");
    Token first = tokens.peek();
    ViewName name = qualifiedName(tokens);
    if (views.size() == Limits.VIEWS) {
      throw Limits.exceeded(first.place(), "the file has more than %d views", Limits.VIEWS);
    } else if (name.name().startsWith("_freshet") || first.text().startsWith("_freshet")) {
      throw error(first, "names that start with _freshet are Freshet's own", "Rename the view.");
    }
    int twin = find(name);
    if (twin >= 0) {
      throw error(
          first,
          "view " + name + " is already defined on line " + views.get(twin).place().line(),
          "Rename or remove one of the two.");
    }
    List<Token> columns = new ArrayList<>();
    if (tokens.accept("(")) {
      do {
        columns.add(name(tokens));
      } while (tokens.accept(","));
      expect(tokens, ")");
    }
    Place complete = null;
    while (!tokens.accept("as")) {
      complete = tokens.at("refresh", "complete") ? tokens.peek(1).place() : complete;
      clause(tokens);
    }
    views.add(
        new ViewDefinition(
            name, first.place(), List.copyOf(columns), complete, query(tokens), List.of()));
  }

  private static void clause(Tokens tokens) {
    Token first = tokens.peek();
    if (tokens.accept("using") || tokens.accept("tablespace")) {
      name(tokens);
    } else if (tokens.at("with", "(")) {
      tokens.take();
      tokens.skipParentheses();
    } else if (tokens.accept("refresh")) {
      refresh(tokens);
    } else if (tokens.at("on", "prebuilt", "table")) {
      throw unavailable(first, "ON PREBUILT TABLE");
    } else if (tokens.at("keep", "deltas")) {
      throw unavailable(first, "KEEP DELTAS");
    } else {
      throw expected("AS", first);
    }
  }

  private static void refresh(Tokens tokens) {
    if (tokens.accept("complete")) {
      tokens.accept("on", "demand");
    } else if (!tokens.accept("fast")) {
      tokens.accept("force");
    }
    tokens.accept("on", "commit");
    Token next = tokens.peek();
    if (tokens.at("on", "demand") || tokens.at("on", "change") || tokens.at("in", "group")) {
      throw unavailable(next, (next.text() + " " + tokens.peek(1).text()).toUpperCase(Locale.ROOT));
    } else if (tokens.at("every")) {
      throw unavailable(next, "EVERY");
    }
  }

  private static List<Token> query(Tokens tokens) {
    if (!tokens.peek().isAny(QUERY_STARTS)) {
      throw tokens
          .peek()
          .place()
          .error(
              ErrorCode.BAD_QUERY,
              "syntax error: expected a query, but found " + tokens.peek(),
              "Start it with SELECT, WITH, VALUES or TABLE.");
    }
    List<Token> query = tokens.rest();
    requireAlone(query);
    for (String[] ending : new String[][] {{"with", "data"}, {"with", "no", "data"}}) {
      int cut = query.size() - ending.length;
      if (cut > 0 && new Tokens(query.subList(cut, query.size())).at(ending)) {
        return balanced(query.subList(0, cut));
      }
    }
    return balanced(query);
  }

  /** What is balanced can be set in a larger statement without changing that one's shape. */
  private static List<Token> balanced(List<Token> tokens) {
    Deque<Token> open = new ArrayDeque<>();
    for (Token token : tokens) {
      if (token.is("(") || token.is("[")) {
        open.push(token);
      } else if ((token.is(")") || token.is("]"))
          && (open.isEmpty() || open.pop().is("(") != token.is(")"))) {
        throw unbalanced(token, " closes nothing");
      }
      if (open.size() > Limits.NESTING) {
        throw Limits.exceeded(
            token.place(), "parentheses are nested more than %d deep", Limits.NESTING);
      }
    }
    if (!open.isEmpty()) {
      throw unbalanced(open.pop(), " is never closed");
    }
    return List.copyOf(tokens);
  }

  private void index(Tokens tokens, boolean unique) {
    tokens.accept("concurrently");
    tokens.accept("if", "not", "exists");
    Token indexName = tokens.at("on") ? null : name(tokens);
    if (indexName != null) {
      requireFreeIndexName(indexName);
    }
    expect(tokens, "on");
    tokens.accept("only");
    Token first = tokens.peek();
    ViewName name = qualifiedName(tokens);
    int view = find(name);
    if (view < 0) {
      throw error(
          first,
          "the index is on " + name + ", which is no earlier view of this file",
          "Put the index after its view.");
    } else if (!tokens.at("(") && !tokens.at("using")) {
      throw expected("the index's columns in parentheses", tokens.peek());
    }
    if (indexName != null) {
      requireNewIndexName(indexName, views.get(view));
    }
    List<Token> rest = balanced(tokens.rest());
    requireAlone(rest);
    String definition = rest.get(0).through(rest.get(rest.size() - 1));
    views.set(
        view,
        views
            .get(view)
            .withIndex(
                new ViewTable.Index(
                    indexName == null ? null : indexName.text(), unique, definition)));
  }

  private static void requireFreeIndexName(Token name) {
    if (name.text().startsWith("_freshet")) {
      throw error(name, "names that start with _freshet are Freshet's own", "Rename the index.");
    }
  }

  /** An index shares the names of its view's schema with the views and their other indexes. */
  private void requireNewIndexName(Token name, ViewDefinition on) {
    for (ViewDefinition view : views) {
      if (view.isNamed(on.name().schema(), name.text())
          || (view.isNamed(on.name().schema(), view.name().name())
              && view.indexes().stream().anyMatch(index -> name.text().equals(index.name())))) {
        throw error(name, "the name " + name + " is already taken", "Rename the index.");
      }
    }
  }

  private int find(ViewName name) {
    return IntStream.range(0, views.size())
        .filter(i -> views.get(i).isNamed(name.schema(), name.name()))
        .findFirst()
        .orElse(-1);
  }

  private static ViewName qualifiedName(Tokens tokens) {
    String first = name(tokens).text();
    if (!tokens.accept(".")) {
      return new ViewName(null, first);
    } else if (!tokens.peek().isLabel()) {
      throw expected("a name", tokens.peek());
    }
    return new ViewName(first, tokens.take().text());
  }

  private static Token name(Tokens tokens) {
    Token token = tokens.take();
    if (token.isLabel() && !token.isName()) {
      throw error(
          token,
          "syntax error: expected a name, but found the keyword " + token,
          "Write a name there; a keyword can be one in double quotes.");
    } else if (!token.isName()) {
      throw expected("a name", token);
    }
    return token;
  }

  private static void expect(Tokens tokens, String symbol) {
    if (!tokens.accept(symbol)) {
      throw expected(symbol.toUpperCase(Locale.ROOT), tokens.peek());
    }
  }

  private static FreshetException expected(String what, Token found) {
    return error(found, "syntax error: expected " + what + ", but found " + found, SYNTAX);
  }

  private static FreshetException unbalanced(Token token, String fault) {
    return token
        .place()
        .error(ErrorCode.BAD_QUERY, "syntax error: " + token + fault, "Pair the parentheses.");
  }

  private static FreshetException unavailable(Token token, String clause) {
    return error(
        token,
        clause + " is not available in this release",
        "Remove it. Every view is refreshed FAST ON COMMIT, into a table that Freshet creates.");
  }

  private static FreshetException error(Token token, String message, String fix) {
    return token.place().error(ErrorCode.BAD_VIEWS_FILE, message, fix);
  }
}
