package io.freshet.sql.file;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Dialect;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a query names, found from its tokens alone, so that it is known for any syntax that the
 * source takes.
 *
 * @param tables the relations that it reads, in order, without the names that mean a CTE
 * @param calls the names before parentheses, among which are those of all functions that it calls
 * @param write a keyword with which it changes or locks rows, if it has one
 */
public record Outline(
    List<TableReference> tables, List<TableReference> calls, @Nullable Token write) {
  private static final Set<String> AFTER_FROM =
      Set.of(
          "where",
          "group",
          "having",
          "window",
          "order",
          "limit",
          "offset",
          "fetch",
          "union",
          "intersect",
          "except");
  private static final Set<String> CHANGES = Set.of("insert", "update", "delete", "merge");
  private static final Set<String> LOCKS = Set.of("update", "share", "no", "key");
  private static final Set<String> BEFORE_COMMON_TABLE = Set.of("with", "recursive", ",");

  /** Outlines a query whose parentheses are balanced. */
  public static Outline of(List<Token> query) {
    Map<TableReference, Level> found = new LinkedHashMap<>();
    List<TableReference> calls = new ArrayList<>();
    Token write = null;
    Level level = new Level(null, false, null);
    for (Tokens tokens = new Tokens(query); !tokens.atEnd(); ) {
      Token token = tokens.peek();
      boolean tableHere = level.tableNext;
      level.tableNext = false;
      if (write == null && level.writes(tokens)) {
        write = token;
      }
      if (token.is("(") || token.is("[")) {
        level = level.open(tokens, tableHere);
      } else if (token.is(")") || token.is("]")) {
        level = level.close(token);
      } else if (!level.see(tokens, tableHere) && token.isName()) {
        TableReference name = TableReference.take(tokens);
        if (tokens.at("(")) {
          calls.add(name);
        } else if (tableHere) {
          found.put(name, level);
        }
        continue;
      }
      tokens.take();
    }
    found.entrySet().removeIf(use -> use.getValue().hides(use.getKey()));
    return new Outline(List.copyOf(found.keySet()), List.copyOf(calls), write);
  }

  /** What is known inside one pair of parentheses. */
  private static final class Level {
    private final @Nullable Level outer;

    /** The CTE whose query this is. */
    private final @Nullable String defined;

    /** For each CTE, the offset from which its name means it. */
    private final Map<String, Integer> commonTables = new HashMap<>();

    private @Nullable String awaitingQuery;
    private boolean inWith;
    private boolean recursive;
    private boolean selects;
    private boolean inFrom;
    private boolean tableNext;

    Level(@Nullable Level outer, boolean inFrom, @Nullable String defined) {
      this.outer = outer;
      this.defined = defined;
      this.inFrom = inFrom;
      this.tableNext = inFrom;
    }

    Level open(Tokens tokens, boolean tableHere) {
      boolean query = inWith && (tokens.peek(-1).is("as") || tokens.peek(-1).is("materialized"));
      return new Level(this, tableHere, query ? awaitingQuery : null);
    }

    Level close(Token parenthesis) {
      Level around = requireNonNull(outer);
      if (defined != null) {
        around.commonTables.put(defined, around.recursive ? 0 : parenthesis.start());
      }
      return around;
    }

    /** Follows the clauses, and tells whether the next token is a part of their syntax. */
    boolean see(Tokens tokens, boolean tableHere) {
      Token token = tokens.peek();
      Token before = tokens.peek(-1);
      // After FOR, the words of a clause are those of an index hint.
      if (before.is(".") || before.is("as") || (before.is("for") && isMysql(token))) {
        return false;
      } else if (token.is("with") && (before.is("(") || before.kind() == Token.Kind.END)) {
        inWith = true;
        inFrom = false;
        recursive = tokens.peek(1).is("recursive") && !startsCommonTable(tokens, 1);
      } else if (inWith && before.isAny(BEFORE_COMMON_TABLE) && startsCommonTable(tokens, 0)) {
        awaitingQuery = token.text();
      } else if (token.is("select") || token.is("table") || tokens.at("values", "(")) {
        selects = true;
        inWith = false;
        inFrom = false;
        tableNext = token.is("table");
      } else if (token.is("from")) {
        // It also stands in IS DISTINCT FROM, in ROWS FROM, and among a few functions' arguments.
        boolean compares =
            before.is("distinct") && (tokens.peek(-2).is("is") || tokens.peek(-2).is("not"));
        tableNext = selects && !inFrom && !compares;
        inFrom |= tableNext;
      } else if (token.isAny(AFTER_FROM) && !token.isName()) {
        inFrom = false;
      } else {
        tableNext =
            (inFrom
                    && (token.is(",")
                        || token.is("join")
                        || (isMysql(token) && token.is("straight_join"))))
                || (tableHere && !token.isName() && (token.is("only") || token.is("lateral")));
        return tableNext || (tableHere && tokens.at("rows", "from"));
      }
      return true;
    }

    private static boolean startsCommonTable(Tokens tokens, int ahead) {
      return tokens.peek(ahead + 1).is("as") || tokens.peek(ahead + 1).is("(");
    }

    private static boolean isMysql(Token token) {
      return token.dialect() == Dialect.MYSQL;
    }

    boolean writes(Tokens tokens) {
      Token before = tokens.peek(-1);
      if (isMysql(tokens.peek()) && (tokens.at("into") || tokens.at("lock", "in"))) {
        return !before.is(".");
      } else if (tokens.at("for")) {
        return selects && !before.is("as") && tokens.peek(1).isAny(LOCKS);
      }
      boolean afterCommonTables =
          inWith && (before.is(")") || tokens.peek(-2).is("set") || tokens.peek(-2).is("using"));
      return tokens.peek().isAny(CHANGES)
          && (afterCommonTables || (defined != null && before.is("(")));
    }

    boolean hides(TableReference table) {
      for (Level level = this; level != null && table.schema() == null; level = level.outer) {
        Integer from = level.commonTables.get(table.name().text());
        if (from != null && from <= table.name().start()) {
          return true;
        }
      }
      return false;
    }
  }
}
