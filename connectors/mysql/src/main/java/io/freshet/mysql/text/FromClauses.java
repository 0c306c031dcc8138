package io.freshet.mysql.text;

import io.freshet.core.catalog.TableName;
import java.util.LinkedHashSet;
import java.util.Set;

/** Finds the names that stand where a query may name a table. */
public final class FromClauses {
  private static final String[] AFTER_FROM = {
    "SELECT",
    "WITH",
    "WHERE",
    "GROUP",
    "HAVING",
    "WINDOW",
    "ORDER",
    "LIMIT",
    "UNION",
    "EXCEPT",
    "INTERSECT",
    "VALUES"
  };

  private FromClauses() {}

  /**
   * Some may be no table: the name of a common table expression, or what EXTRACT has after FROM.
   */
  public static Set<TableName> names(String query, String schema) {
    Set<TableName> names = new LinkedHashSet<>();
    collect(Words.of(query), schema, false, names);
    return names;
  }

  /** Reads to the end of the parentheses that the cursor is in. */
  private static void collect(
      Words words, String schema, boolean startsWithTable, Set<TableName> names) {
    boolean inFrom = startsWithTable;
    boolean atTable = startsWithTable;
    while (!words.atEnd() && !words.accept(")")) {
      boolean wasAtTable = atTable;
      atTable = false;
      // In an index hint, such a word is not the clause that it names.
      if (words.accept("FOR")) {
        words.take();
      } else if (words.accept("(")) {
        collect(words, schema, wasAtTable, names);

      } else if (words.at("FROM", "JOIN", "STRAIGHT_JOIN", "TABLE") || (inFrom && words.at(","))) {
        words.take();
        inFrom = true;
        atTable = true;
      } else if (words.at(AFTER_FROM)) {
        words.take();
        inFrom = false;
      } else if (wasAtTable) {
        names.add(words.table(schema));
      } else {
        words.take();
      }
    }
  }
}
