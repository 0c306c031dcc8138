package io.freshet.pipeline.views;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.sql.PlannedView;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Refuses the views that read an excluded column, or may do so. */
final class ExcludedReads {
  private final Exclusions exclusions;
  private final Catalog catalog;

  ExcludedReads(Exclusions exclusions, Catalog catalog) {
    this.exclusions = exclusions;
    this.catalog = catalog;
  }

  /** Why a view may not be kept, if it may not. */
  Optional<FreshetException> refusal(PlannedView view) {
    if (exclusions.isEmpty() || view.error() != null) {
      return Optional.empty();
    } else if (view.program() == null) {
      return catalog.relationsRead(view.query()).stream()
          .filter(exclusions::touches)
          .flatMap(table -> excluded(table, exclusions.columnsOf(table)))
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
            .flatMap(table -> excluded(table.name(), table.keyNames()))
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
        .filter(column -> exclusions.excludes(table, column))
        .map(column -> "the excluded column " + table + "." + column);
  }

  private static FreshetException refuse(PlannedView view, String fault, String fix) {
    return new FreshetException(
        ErrorCode.BAD_QUERY, "the view " + view.table().name() + " " + fault, fix);
  }
}
