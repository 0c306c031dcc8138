package io.freshet.sql.importing;

import static java.util.Objects.requireNonNull;

import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The name of a relation after FROM or JOIN.
 *
 * @param first its first token, which is the schema if there is one
 */
record TableReference(Token first, Token name) {
  private static final Set<String> AFTER_FROM =
      Set.of("where", "group", "having", "window", "order", "limit", "offset", "fetch", "for");

  @Nullable String schema() {
    return first.equals(name) ? null : first.text();
  }

  /**
   * Finds them, in order, in a query as PostgreSQL prints it. There a keyword is never a name
   * without quotes, and a relation that a CTE hides is written with its schema.
   */
  static List<TableReference> in(List<Token> query) {
    Map<TableReference, Level> found = new LinkedHashMap<>();
    Level level = new Level(null, false);
    for (Tokens tokens = new Tokens(query); !tokens.atEnd(); tokens.take()) {
      Token token = tokens.peek();
      boolean tableHere = level.tableNext;
      level.tableNext = false;
      if (token.is("(") || token.is("[")) {
        level = new Level(level, tableHere);
      } else if (token.is(")") || token.is("]")) {
        level = requireNonNull(level.outer);
      } else if (tableHere && token.isName() && !token.is("values") && !tokens.at("rows", "from")) {
        int last = tokens.peek(1).is(".") ? 2 : 0;
        if (!tokens.peek(last + 1).is("(")) {
          found.put(new TableReference(token, tokens.peek(last)), level);
        }
      } else {
        level.see(tokens, tableHere);
      }
    }
    found
        .entrySet()
        .removeIf(
            use -> use.getKey().schema() == null && use.getValue().defines(use.getKey().name()));
    return List.copyOf(found.keySet());
  }

  /** What is known inside one pair of parentheses. */
  private static final class Level {
    private final @Nullable Level outer;
    private final Set<String> commonTables = new HashSet<>();
    private boolean inWith;
    private boolean selects;
    private boolean inFrom;
    private boolean tableNext;

    Level(@Nullable Level outer, boolean inFrom) {
      this.outer = outer;
      this.inFrom = inFrom;
      this.tableNext = inFrom;
    }

    void see(Tokens tokens, boolean tableHere) {
      Token token = tokens.peek();
      Token before = tokens.peek(-1);
      if (token.is("with") && (before.is("(") || before.kind() == Token.Kind.END)) {
        inWith = true;
        inFrom = false;
      } else if (token.is("select") || token.is("values")) {
        selects = true;
        inWith = false;
        inFrom = false;
      } else if (inWith) {
        if (before.is("with") || before.is("recursive") || before.is(",")) {
          commonTables.add(token.text());
        }
      } else if (token.is("from")) {
        // It also stands in IS DISTINCT FROM, in ROWS FROM, and among a few functions' arguments.
        tableNext = selects && !inFrom && !before.is("distinct");
        inFrom |= tableNext;
      } else if (token.isAny(AFTER_FROM)) {
        inFrom = false;
      } else {
        tableNext =
            token.is("join")
                || (inFrom && token.is(","))
                || (tableHere && (token.is("only") || token.is("lateral")));
      }
    }

    boolean defines(Token name) {
      return commonTables.contains(name.text()) || (outer != null && outer.defines(name));
    }
  }
}
