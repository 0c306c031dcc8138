package io.freshet.sql;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.value.Dialect;
import io.freshet.sql.file.TableReference;
import io.freshet.sql.token.Place;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A view's query as the source can run it. The file's earlier views do not exist there, so each
 * that it reads is put before it as a CTE. The text depends on neither the layout of the file nor
 * its other views, so it changes only if the view does.
 */
final class SourceQuery {
  private final StringBuilder text = new StringBuilder();
  private final Map<Draft, String> commonTables = new HashMap<>();

  /** For where each piece of the view's own query starts, the token that it stands for. */
  private final NavigableMap<Integer, Token> origins = new TreeMap<>();

  private final Draft view;

  private SourceQuery(Draft view) {
    this.view = view;
    view.reads.values().forEach(this::define);
    text.append(commonTables.isEmpty() ? "" : " ");
  }

  /** With the columns as the query itself names them, for the source to judge. */
  static SourceQuery asWritten(Draft view) {
    SourceQuery query = new SourceQuery(view);
    boolean nested =
        !view.reads.isEmpty()
            && view.definition.query().stream()
                .filter(token -> !token.is("("))
                .limit(1)
                .anyMatch(token -> token.is("with"));
    if (nested && query.isMysql()) {
      query.text.append(", _freshet_query AS (");
      query.copy(view);
      query.text.append(") SELECT * FROM _freshet_query");
      return query;
    }
    query.text.append(nested ? "SELECT * FROM (" : "");
    query.copy(view);
    query.text.append(nested ? ") AS query" : "");
    return query;
  }

  /** With just the columns of the view's table, even after a star has come to mean more. */
  static String runnable(Draft view) {
    SourceQuery query = new SourceQuery(view);
    if (query.isMysql() && !(view.reads.isEmpty() && view.definition.columnNames().isEmpty())) {
      query.define(view);
      query.text.append(
          " SELECT %s FROM %s".formatted(query.columnList(view), query.commonTables.get(view)));
    } else {
      query.select(view);
    }
    return query.text();
  }

  String text() {
    return text.toString();
  }

  /** The place in the file that an offset of the text stands for. */
  Place placeOf(int offset) {
    Map.Entry<Integer, Token> origin = origins.floorEntry(offset);
    return (origin == null ? view.definition.query().get(0) : origin.getValue()).place();
  }

  private void define(Draft read) {
    if (!commonTables.containsKey(read)) {
      read.reads.values().forEach(this::define);
      String name = "_freshet_view_" + (commonTables.size() + 1);
      text.append(commonTables.isEmpty() ? "WITH " : ", ").append(name);
      if (isMysql()) {
        boolean renamed = !read.definition.columnNames().isEmpty();
        text.append(renamed ? " (" + columnList(read) + ")" : "").append(" AS (");
        copy(read);
      } else {
        text.append(" AS (");
        select(read);
      }
      text.append(')');
      commonTables.put(read, name);
    }
  }

  /** MariaDB renames only a CTE's columns, and hides earlier CTEs from a WITH that is in FROM. */
  private boolean isMysql() {
    return view.definition.dialect() == Dialect.MYSQL;
  }

  private String columnList(Draft draft) {
    return draft.columns.stream()
        .map(column -> quote(column.name()))
        .collect(Collectors.joining(", "));
  }

  private void select(Draft draft) {
    List<String> names = draft.columns.stream().map(column -> quote(column.name())).toList();

    int renamed = draft.definition.columnNames().size();
    text.append("SELECT ").append(columnList(draft)).append(" FROM (");
    copy(draft);
    text.append(") AS query");
    if (renamed > 0) {
      text.append(names.stream().limit(renamed).collect(Collectors.joining(", ", " (", ")")));
    }
  }

  private void copy(Draft draft) {
    Map<Token, TableReference> reads = new HashMap<>();
    draft.reads.keySet().forEach(read -> reads.put(read.first(), read));
    Set<TableReference> unambiguous = new HashSet<>();
    for (Tokens tokens = new Tokens(draft.definition.query()); !tokens.atEnd(); ) {
      Token before = tokens.peek(-1);
      Token token = tokens.peek();
      if (before.kind() != Token.Kind.END && before.end() < token.start()) {
        text.append(' ');
      }
      if (draft.equals(view)) {
        origins.put(text.length(), token);
      }
      TableReference read = reads.get(token);
      if (read != null) {
        replace(tokens, read, requireNonNull(commonTables.get(draft.reads.get(read))));
      } else if (!dropSchema(draft, tokens, unambiguous)) {
        text.append(token.through(tokens.take()));
      }
    }
  }

  /** Puts a CTE in place of a view, under the view's name where the syntax has room for one. */
  private void replace(Tokens tokens, TableReference view, String commonTable) {
    boolean enclosed = tokens.peek(-1).is("(") && tokens.peek(-2).is("only");
    int keyword = enclosed ? -3 : tokens.peek(-1).is("only") ? -2 : -1;
    boolean afterTable = tokens.peek(keyword).is("table");
    while (tokens.peek().start() < view.name().end()) {
      tokens.take();
    }
    tokens.accept("*");
    text.append(commonTable).append(enclosed && tokens.accept(")") ? ")" : "");
    if (!afterTable && !hasAlias(tokens)) {
      text.append(' ').append(quote(view.name().text()));
    }
  }

  private static boolean hasAlias(Tokens tokens) {
    return tokens.at("as") || tokens.peek().isName();
  }

  /** A CTE has no schema, so {@code schema.view.column} loses it. */
  private static boolean dropSchema(Draft draft, Tokens tokens, Set<TableReference> unambiguous) {
    Token schema = tokens.peek();
    Token name = tokens.peek(2);
    if (!schema.isName() || !tokens.peek(1).is(".") || !tokens.peek(3).is(".")) {
      return false;
    }
    for (Map.Entry<TableReference, Draft> read : draft.reads.entrySet()) {
      if (read.getValue().definition.isNamed(schema.text(), name.text())) {
        if (unambiguous.add(read.getKey()) && hasNamesake(draft, read.getValue())) {
          throw schema
              .place()
              .error(
                  ErrorCode.BAD_QUERY,
                  "the query uses the name " + name + " for an earlier view and for something else",
                  "Give the view an alias, and write that before its columns.");
        }
        tokens.take();
        tokens.take();
        return true;
      }
    }
    return false;
  }

  /** Whether anything but the view may answer to its name once that has no schema. */
  private static boolean hasNamesake(Draft draft, Draft read) {
    Set<Token> own = new HashSet<>();
    Set<Token> tables = new HashSet<>();
    for (TableReference table : draft.definition.outline().tables()) {
      (read.equals(draft.reads.get(table)) ? own : tables).add(table.name());
    }
    for (Tokens tokens = new Tokens(draft.definition.query()); !tokens.atEnd(); ) {
      boolean column = tokens.peek(-1).is(".");
      Token token = tokens.take();
      if (token.isLabel()
          && token.text().equals(read.definition.name().name())
          && !own.contains(token)
          && (tables.contains(token) ? !hasAlias(tokens) : !column && !tokens.at("."))) {
        return true;
      }
    }
    return false;
  }

  private String quote(String name) {
    return view.definition.dialect().quote(name);
  }
}
