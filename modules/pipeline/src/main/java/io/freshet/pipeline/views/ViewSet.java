package io.freshet.pipeline.views;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewTable;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The views of the file, and their plans as the source's tables change under them. */
public final class ViewSet {

  private final ViewsFile file;
  private final Catalog catalog;
  private volatile List<PlannedView> views;

  /** A view that is to be kept, unless there is an error. */
  public record Wanted(PlannedView view, @Nullable String error) {}

  /** Relations of the source at one time. Tables that cannot be captured are left out. */
  public record Relations(Map<TableName, Table> tables, Set<Relation.PlainView> plainViews) {
    public List<Table> tableList() {
      return List.copyOf(tables.values());
    }
  }

  private ViewSet(ViewsFile file, Catalog catalog, List<PlannedView> views) {
    this.file = file;
    this.catalog = catalog;
    this.views = views;
  }

  /** Plans a file's views, and refuses it if any is not fast. */
  public static ViewSet plan(ViewsFile file, Catalog catalog) {
    List<PlannedView> views = new Planner(catalog).plan(file);
    List<String> refusals =
        views.stream().filter(view -> view.program() == null).map(ViewSet::whyNotFast).toList();
    if (!refusals.isEmpty()) {
      throw new FreshetException(
          ErrorCode.NOT_FAST,
          String.join("\n", refusals),
          "Rewrite the query, or take the view out of the file. `freshet explain` checks a query without running it.");
    }
    return new ViewSet(file, catalog, views);
  }

  public List<ViewTable> shapes() {
    return views.stream().map(PlannedView::table).toList();
  }

  /** The tables that the views read, as they were when planned. */
  public List<Table> tables() {
    Map<TableName, Table> tables = new LinkedHashMap<>();
    views.forEach(view -> view.tables().forEach(table -> tables.put(table.name(), table)));
    return List.copyOf(tables.values());
  }

  public boolean readsClock() {
    return views.stream()
        .anyMatch(view -> requireNonNull(view.program()).leaves().contains(new Plan.Clock()));
  }

  /** The tables and plain views that the views read, as the source has them now. */
  public Relations relationsNow() {
    Set<TableName> names = new LinkedHashSet<>();
    for (PlannedView view : views) {
      view.tables().forEach(table -> names.add(table.name()));
      view.plainViews().forEach(plain -> names.add(plain.name()));
    }
    Map<TableName, Table> tables = new LinkedHashMap<>();
    Set<Relation.PlainView> plainViews = new HashSet<>();
    for (TableName name : names) {
      Relation relation = catalog.relation(name.schema(), name.name()).orElse(null);
      if (relation instanceof Table table) {
        tables.put(name, table);
      } else if (relation instanceof Relation.PlainView plain) {
        plainViews.add(plain);
      }
    }
    return new Relations(tables, plainViews);
  }

  /**
   * Plans anew the views whose relations have changed under them, and says which no longer work.
   */
  public List<Wanted> adapt() {
    Relations now = relationsNow();
    List<PlannedView> old = views;
    List<PlannedView> fresh =
        old.stream().allMatch(view -> fits(view, now))
            ? old
            : new Planner(catalog).planDespiteErrors(file);
    List<Wanted> wanted = new ArrayList<>();
    for (PlannedView view : old) {
      PlannedView replanned = fresh.get(wanted.size());
      if (fits(view, now)) {
        wanted.add(new Wanted(view, null));
      } else if (replanned.program() == null) {
        wanted.add(new Wanted(view, whyNotFast(replanned)));
      } else {
        wanted.add(new Wanted(replanned, null));
      }
    }
    views = wanted.stream().map(Wanted::view).toList();
    return wanted;
  }

  /** Whether the views that are to be kept can be, with the relations as given. */
  public static boolean allFit(List<Wanted> views, Relations relations) {
    return views.stream()
        .allMatch(wanted -> wanted.error() != null || fits(wanted.view(), relations));
  }

  /** Whether all that the plan took for granted still holds: its columns, keys and plain views. */
  private static boolean fits(PlannedView view, Relations relations) {
    Map<TableName, Table> tables = relations.tables();
    for (Table planned : view.tables()) {
      Table now = tables.get(planned.name());
      if (now == null || !Reconciler.keyNames(now).equals(Reconciler.keyNames(planned))) {
        return false;
      }
    }
    return relations.plainViews().containsAll(view.plainViews())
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

  private static String whyNotFast(PlannedView view) {
    return view.reasons().stream()
        .map(reason -> "\n  " + reason)
        .collect(
            Collectors.joining(
                "", "the view " + view.table().name() + " cannot be kept incrementally:", ""));
  }
}
