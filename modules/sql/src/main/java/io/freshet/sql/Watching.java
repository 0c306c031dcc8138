package io.freshet.sql;

import static io.freshet.sql.Dependencies.error;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.refresh.Method;
import io.freshet.core.refresh.Timing;
import io.freshet.core.value.Dialect;
import io.freshet.sql.file.TableReference;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the tables whose changes make an {@code ON CHANGE} view due, and warns of what they miss.
 */
final class Watching {
  private static final String ONLY_LOGGED =
      "Name only tables whose changes the source logs. MAX covers the others.";

  private final Catalog catalog;
  private final Dependencies dependencies;

  Watching(Catalog catalog, Dependencies dependencies) {
    this.catalog = catalog;
    this.dependencies = dependencies;
  }

  void resolve(Draft draft) {
    if (draft.timing().kind() != Timing.Kind.ON_CHANGE) {
      return;
    }
    List<TableReference> names = draft.definition.refresh().watched();
    if (!names.isEmpty()) {
      Set<Table> tables = new LinkedHashSet<>();
      names.forEach(name -> tables.addAll(named(draft, name)));
      draft.watched = List.copyOf(tables);
    } else if (draft.method == Method.FAST) {
      draft.watched = draft.tables;
    } else {
      draft.watched = capturable(draft, draft.query);
      List<String> functions = catalog.functionsThatMayRead(List.copyOf(draft.calls));
      if (!functions.isEmpty()) {
        draft.warnings.add(
            "the tables that %s() may read are not watched; name all tables with ON CHANGE OF"
                .formatted(String.join("(), ", functions)));
      }
    }
    if (draft.watched.isEmpty()) {
      draft.warnings.add("it watches no table, so it is refreshed only after MAX");
    }
  }

  private List<Table> named(Draft draft, TableReference name) {
    Draft earlier = dependencies.earlierView(draft, name);
    if (earlier != null && earlier.query.isEmpty()) {
      throw error(name, "it watches the view " + name + ", which has an error", "Mend that view.");
    }
    List<Table> tables = capturable(draft, earlier == null ? queryOf(draft, name) : earlier.query);
    if (tables.isEmpty()) {
      throw error(name, name + " has no table whose changes can be captured", ONLY_LOGGED);
    }
    return tables;
  }

  private String queryOf(Draft draft, TableReference name) {
    Relation relation = dependencies.relation(name).orElse(null);
    if (relation == null) {
      throw error(
          name,
          "ON CHANGE OF names " + name + ", which is no table or view",
          "Name a table or a view of the source, or an earlier view of this file.");
    } else if (relation instanceof Relation.Uncapturable uncapturable
        && uncapturable.watchable() == null) {
      throw error(name, name + " cannot be watched: it " + uncapturable.reason(), ONLY_LOGGED);
    } else if (relation instanceof Relation.PlainView plain) {
      draft.plainViews.add(plain);
    }
    Dialect dialect = catalog.dialect();
    return "SELECT * FROM %s.%s"
        .formatted(dialect.quote(relation.name().schema()), dialect.quote(relation.name().name()));
  }

  private List<Table> capturable(Draft draft, String query) {
    List<Table> tables = new ArrayList<>();
    for (TableName name : catalog.relationsRead(query)) {
      Relation relation = catalog.relation(name.schema(), name.name()).orElse(null);
      if (relation instanceof Table table) {
        tables.add(table);
      } else if (relation instanceof Relation.Uncapturable other && other.watchable() != null) {
        tables.add(other.watchable());
      } else if (relation instanceof Relation.Uncapturable uncapturable) {
        draft.warnings.add(name + " is not watched: it " + uncapturable.reason());
      }
    }
    return List.copyOf(tables);
  }
}
