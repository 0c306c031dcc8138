package io.freshet.sql.parse;

import io.freshet.sql.token.Token;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Folds the case of names where MySQL ignores it, so that the binder can compare them exactly. */
public final class MysqlNames {
  private final boolean foldsTables;
  private final Set<String> commonTables = new HashSet<>();

  MysqlNames(boolean foldsTables) {
    this.foldsTables = foldsTables;
  }

  /** The one spelling of all names that differ only in case. */
  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  static Spelling column(Token name) {
    return Spelling.name(name, fold(name.text()));
  }

  /** A table's alias, or what qualifies a column. */
  Spelling range(Token name) {
    return Spelling.name(name, foldsTables ? fold(name.text()) : name.text());
  }

  Spelling defineCommonTable(Token name) {
    commonTables.add(name.text());
    return Spelling.name(name);
  }

  /** A name after FROM, which the source's catalog resolves unless it is a CTE's. */
  Spelling table(Token name) {
    if (!commonTables.contains(name.text())
        && commonTables.stream().anyMatch(name.text()::equalsIgnoreCase)) {
      throw new Refusal(
          name.place(),
          name + " differs only in case from the name of a query in WITH",
          "spell the two alike, or rename one");
    }
    return Spelling.name(name);
  }
}
