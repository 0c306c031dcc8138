package io.freshet.pipeline.views;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.sql.PlannedView;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The columns that stay out of Kafka. The source is never asked for them, and no view may read one.
 */
final class Exclusions {
  private final Catalog catalog;
  private final List<NamePattern> patterns;

  Exclusions(List<String> patterns, Catalog catalog) {
    this.catalog = catalog;
    this.patterns =
        patterns.stream()
            .map(text -> NamePattern.ofColumns(text, catalog.defaultSchema()))
            .toList();
  }

  boolean excludes(TableName table, String column) {
    return patterns.stream().anyMatch(pattern -> pattern.matches(table, column));
  }

  Table strip(Table table) {
    return patterns.isEmpty() ? table : table.keeping(column -> !excludes(table.name(), column));
  }

  /** A misspelt pattern would let a column through. */
  void requireMatches() {
    for (NamePattern pattern : patterns) {
      if (catalog.tables().stream()
          .filter(pattern::matches)
          .noneMatch(
              table ->
                  columnsOf(table).stream().anyMatch(column -> pattern.matches(table, column)))) {
        throw new FreshetException(
            ErrorCode.BAD_SETTING,
            "exclude_columns has the pattern '"
                + pattern
                + "', which matches no column of the source",
            "Correct it, or remove it. Names are spelt as the source's catalog has them.");
      }
    }
  }

  /** All of a table's columns, in order, whether or not the log carries them. */
  List<String> columnsOf(TableName table) {
    Set<String> names = new LinkedHashSet<>();
    catalog.describe("SELECT * FROM " + sql(table)).forEach(column -> names.add(column.name()));
    if (catalog.relation(table.schema(), table.name()).orElse(null) instanceof Table logged) {
      logged.columns().forEach(column -> names.add(column.name()));
    }
    return List.copyOf(names);
  }

  String sql(TableName table) {
    return catalog.dialect().quote(table.schema()) + "." + catalog.dialect().quote(table.name());
  }

  /** Why a view may not be kept, if it may not. */
  Optional<FreshetException> refusal(PlannedView view) {
    if (patterns.isEmpty() || view.error() != null) {
      return Optional.empty();
    } else if (view.program() == null) {
      return catalog.relationsRead(view.query()).stream()
          .filter(table -> patterns.stream().anyMatch(pattern -> pattern.matches(table)))
          .flatMap(table -> excluded(table, columnsOf(table)))
          .findFirst()
          .map(
              column ->
                  refuse(
                      view,
                      "is refreshed completely, so nothing shows that it does not read " + column,
                      "Make the view fast, or keep it in a pipeline that does not exclude the column."));
    }
    Optional<FreshetException> key =
        view.tables().stream()
            .flatMap(table -> excluded(table.name(), Reconciler.keyNames(table)))
            .findFirst()
            .map(
                column ->
                    refuse(
                        view,
                        "reads a table whose key has " + column,
                        "The log names a row by its key, so take the column out of exclude_columns."));
    return key.or(
        () ->
            Reconciler.scans(view).stream()
                .flatMap(
                    scan ->
                        excluded(scan.table(), scan.columns().stream().map(Column::name).toList()))
                .findFirst()
                .map(
                    column ->
                        refuse(
                            view,
                            "reads " + column,
                            "Select the other columns by name, or take this one out of exclude_columns.")));
  }

  private Stream<String> excluded(TableName table, List<String> columns) {
    return columns.stream()
        .filter(column -> excludes(table, column))
        .map(column -> "the excluded column " + table + "." + column);
  }

  private static FreshetException refuse(PlannedView view, String fault, String fix) {
    return new FreshetException(
        ErrorCode.BAD_QUERY, "the view " + view.table().name() + " " + fault, fix);
  }
}
