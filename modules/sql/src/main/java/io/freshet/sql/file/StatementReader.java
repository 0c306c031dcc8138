package io.freshet.sql.file;

import static io.freshet.sql.file.Syntax.expect;
import static io.freshet.sql.file.Syntax.expected;
import static io.freshet.sql.file.Syntax.name;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Dialect;
import io.freshet.sql.token.Lexer;
import io.freshet.sql.token.Limits;
import io.freshet.sql.token.Place;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads the statements of one views file. */
final class StatementReader {
  private static final String DELTAS = "delta_";
  private static final Set<String> QUERY_STARTS = Set.of("select", "with", "values", "table", "(");

  private final Place start;
  private final Lexer lexer;
  private final List<ViewDefinition> views = new ArrayList<>();

  StatementReader(String fileName, String text, Dialect dialect) {
    this.start = new Place(fileName, text, 0);
    this.lexer = Lexer.of(dialect, fileName, text);
  }

  ViewsFile file() {
    DumpLines dump = new DumpLines();
    for (List<Token> next = lexer.statement(); !next.isEmpty(); next = lexer.statement()) {
      Tokens tokens = new Tokens(next);
      if (tokens.accept("create", "materialized", "view")) {
        view(tokens);
      } else if (tokens.accept("create", "index")) {
        index(tokens, false);
      } else if (tokens.accept("create", "unique", "index")) {
        index(tokens, true);
      } else if (dump.skip(next)) {
        requireAlone(next);
      } else {
        throw foreign(tokens);
      }
    }
    if (views.isEmpty()) {
      throw start.error(ErrorCode.BAD_VIEWS_FILE, "the file defines no view", Syntax.VIEW);
    }
    views.forEach(this::requireDeltaName);
    dump.requireCreatedAgain(views);
    return new ViewsFile(GroupRules.apply(views), dump.notices());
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
    Tokens tokens = new Tokens(query);
    ViewDefinition view = define(name, query.get(0), List.of(), new Clauses(tokens), tokens);
    return new ViewsFile(List.of(view), List.of());
  }

  private static FreshetException foreign(Tokens tokens) {
    Token word = tokens.peek(tokens.at("create") ? 1 : 0);
    String fix = Syntax.VIEW;
    if (tokens.at("create", "or", "replace")) {
      fix = "Write CREATE MATERIALIZED VIEW: a view whose query has changed is replaced anyway.";
    } else if (tokens.at("create", "table") || tokens.at("create", "function")) {
      fix =
          "Run that on the source, and leave it out here. `freshet import` prints only the views.";
    } else if (tokens.at("use")) {
      fix = "Remove it. Names are looked up in the database of the source's URL.";
    }
    return error(
        word,
        "a views file holds only CREATE MATERIALIZED VIEW and CREATE INDEX, but here is " + word,
        fix);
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
    // Commands take a view by its printed name, which "a.b" and a.b share.
    int twin = Math.max(find(name), find(view -> view.name().toString().equals(name.toString())));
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
    views.add(define(name, first, List.copyOf(columns), Clauses.take(tokens), tokens));
  }

  private static ViewDefinition define(
      ViewName name, Token first, List<Token> columns, Clauses clauses, Tokens tokens) {
    List<Token> query = query(tokens);
    Outline outline = Outline.of(query);
    Token write = outline.write();
    if (write != null) {
      boolean locks = write.is("for") || write.is("lock");
      throw write
          .place()
          .error(
              ErrorCode.BAD_QUERY,
              "a view's query cannot " + (locks ? "lock" : "change") + " rows",
              locks ? "Remove the locking clause." : "Use only SELECT in it and in WITH.");
    }
    return new ViewDefinition(
        name,
        first.place(),
        columns,
        clauses.prebuilt,
        clauses.refresh,
        clauses.keepDeltas,
        query,
        outline,
        List.of());
  }

  private void requireDeltaName(ViewDefinition view) {
    Stated<Long> keepDeltas = view.keepDeltas();
    if (keepDeltas == null) {
      return;
    }
    String table = DELTAS + view.name().name();
    if (table.getBytes(UTF_8).length > Limits.NAME_BYTES) {
      throw Syntax.error(
          keepDeltas.place(),
          "the name %s is longer than PostgreSQL's %d bytes".formatted(table, Limits.NAME_BYTES),
          "Give the view a shorter name.");
    } else if (isTaken(table, view)) {
      throw Syntax.error(
          keepDeltas.place(),
          "KEEP DELTAS needs the name " + table + ", which a view or an index of this file has",
          "Rename one of the two.");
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
    if (indexName != null && isTaken(indexName.text(), views.get(view))) {
      throw error(indexName, "the name " + indexName + " is already taken", "Rename the index.");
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

  /** Tables and indexes share the names of a schema, which here is that of a view. */
  private boolean isTaken(String name, ViewDefinition beside) {
    String schema = beside.name().schema();
    return views.stream()
        .anyMatch(
            view ->
                view.isNamed(schema, name)
                    || (view.isNamed(schema, view.name().name())
                        && view.indexes().stream().anyMatch(index -> name.equals(index.name()))));
  }

  private int find(ViewName name) {
    return find(view -> view.isNamed(name.schema(), name.name()));
  }

  private int find(Predicate<ViewDefinition> wanted) {
    return IntStream.range(0, views.size())
        .filter(i -> wanted.test(views.get(i)))
        .findFirst()
        .orElse(-1);
  }

  private static ViewName qualifiedName(Tokens tokens) {
    TableReference name = Syntax.qualifiedName(tokens);
    return new ViewName(name.schema(), name.name().text());
  }

  private static FreshetException unbalanced(Token token, String fault) {
    return token
        .place()
        .error(ErrorCode.BAD_QUERY, "syntax error: " + token + fault, "Pair the parentheses.");
  }

  private static FreshetException error(Token token, String message, String fix) {
    return Syntax.error(token.place(), message, fix);
  }
}
