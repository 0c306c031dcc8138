package io.freshet.sql;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.value.Dialect;
import io.freshet.sql.file.ViewDefinition;
import io.freshet.sql.parse.MysqlNames;
import io.freshet.sql.token.Place;
import io.freshet.sql.token.Token;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Has the source judge a view's query, and describe its result. */
final class SourceCheck {
  private static final int LONGEST_MYSQL_NAME = 64;

  private final ViewDefinition view;
  private final Dialect dialect;

  private SourceCheck(ViewDefinition view) {
    this.view = view;
    this.dialect = view.dialect();
  }

  /**
   * The columns of a view's table.
   *
   * @throws FreshetException in the source's words, with the place in the file
   */
  static List<Column> columns(Catalog catalog, ViewDefinition view, SourceQuery query) {
    try {
      return new SourceCheck(view).named(catalog.describe(query.text()));
    } catch (QueryRejectedException e) {
      throw query.placeOf(e.offset()).error(ErrorCode.BAD_QUERY, e.getMessage(), e.fix());
    }
  }

  private List<Column> named(List<Column> described) {
    List<Token> given = view.columnNames();
    if (given.size() > described.size()) {
      throw error(
          given.get(described.size()).place(),
          "names " + given.size() + " columns, but its query has " + described.size(),
          "Remove the names that are left over.");
    } else if (described.isEmpty()) {
      throw error(view.place(), "has no columns", "Select at least one.");
    }
    List<Column> columns = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (Column column : described) {
      Token token = columns.size() < given.size() ? given.get(columns.size()) : null;
      String name = token == null ? column.name() : token.text();
      Place place = token == null ? view.place() : token.place();
      if (!taken.add(dialect == Dialect.MYSQL ? MysqlNames.fold(name) : name)) {
        throw error(
            place,
            "has two columns named " + dialect.quote(name),
            "Give one another name with AS.");
      } else if (dialect == Dialect.MYSQL
          && (name.isEmpty() || name.length() > LONGEST_MYSQL_NAME || name.endsWith(" "))) {
        throw error(
            place,
            "has a column " + dialect.quote(name) + ", which no table can name so",
            "Give it a name with AS.");
      } else if (name.startsWith("_freshet")) {
        throw error(
            place,
            "has a column "
                + dialect.quote(name)
                + ", but names that start with _freshet are Freshet's own",
            "Give it another name with AS.");
      }
      columns.add(new Column(name, column.type(), column.nullable()));
    }
    return List.copyOf(columns);
  }

  private FreshetException error(Place place, String fault, String fix) {
    return place.error(ErrorCode.BAD_VIEWS_FILE, "view " + view.name() + " " + fault, fix);
  }
}
