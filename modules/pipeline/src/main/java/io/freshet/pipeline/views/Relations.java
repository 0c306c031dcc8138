package io.freshet.pipeline.views;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.sql.PlannedView;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Relations of the source at one time. Tables that cannot be captured are left out. */
public record Relations(Map<TableName, Table> tables, Set<Relation.PlainView> plainViews) {
  public List<Table> tableList() {
    return List.copyOf(tables.values());
  }

  /** Whether the views that are to be kept can be. */
  public boolean fitAll(List<ViewSet.Wanted> views) {
    return views.stream().allMatch(wanted -> wanted.error() != null || fit(wanted.view()));
  }

  /** Whether all that the plan took for granted still holds: its columns, keys and plain views. */
  boolean fit(PlannedView view) {
    if (view.program() == null) {
      return true;
    }
    for (Table planned : view.tables()) {
      Table now = tables.get(planned.name());
      // A table without columns is one that can only be watched.
      if (now == null
          || (now.columns().isEmpty() && !planned.columns().isEmpty())
          || !now.expandsAs(planned)
          || !now.keyNames().equals(planned.keyNames())) {
        return false;
      }
    }
    return plainViews.containsAll(view.plainViews())
        && Reconciler.scans(view).stream()
            .allMatch(scan -> hasColumns(requireNonNull(tables.get(scan.table())), scan.columns()));
  }

  private static boolean hasColumns(Table table, List<Column> columns) {
    return columns.stream()
        .allMatch(
            column ->
                table.columns().contains(column)
                    || table.columns().contains(new Column(column.name(), column.type(), false)));
  }
}
