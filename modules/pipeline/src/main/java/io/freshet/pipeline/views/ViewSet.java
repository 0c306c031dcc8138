package io.freshet.pipeline.views;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.ViewTable;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The views of the file, and their plans as the source's tables change under them. */
public final class ViewSet {
  private static final Logger LOG = LoggerFactory.getLogger(ViewSet.class);

  private final ViewsFile file;
  private final Catalog catalog;
  private volatile List<PlannedView> views;

  /** A view that is to be kept, unless there is an error. */
  public record Wanted(PlannedView view, @Nullable String error) {}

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

  /** Those of the views' tables that can be captured, as the source has them now. */
  public Map<TableName, Table> tablesNow() {
    Map<TableName, Table> now = new LinkedHashMap<>();
    for (Table planned : tables()) {
      if (catalog.relation(planned.name().schema(), planned.name().name()).orElse(null)
          instanceof Table table) {
        now.put(table.name(), table);
      }
    }
    return now;
  }

  /** Plans anew the views whose tables have changed under them, and says which no longer work. */
  public List<Wanted> adaptTo(Map<TableName, Table> tables) {
    List<Wanted> wanted = new ArrayList<>();
    for (PlannedView view : views) {
      wanted.add(fits(view, tables) ? new Wanted(view, null) : replan(view, wanted.size()));
    }
    views = wanted.stream().map(Wanted::view).toList();
    return wanted;
  }

  private Wanted replan(PlannedView view, int place) {
    LOG.info("A table that {} reads has changed, so it is planned again.", view.table().name());
    try {
      PlannedView fresh = new Planner(catalog).plan(file).get(place);
      return fresh.program() == null
          ? new Wanted(view, whyNotFast(fresh))
          : new Wanted(fresh, null);
    } catch (RetriableException passing) {
      throw passing;
    } catch (FreshetException refused) {
      return new Wanted(view, refused.getMessage());
    }
  }

  /** Whether all that the plan took for granted still holds: its columns, and the keys. */
  private static boolean fits(PlannedView view, Map<TableName, Table> tables) {
    for (Table planned : view.tables()) {
      Table now = tables.get(planned.name());
      if (now == null || !Reconciler.keyNames(now).equals(Reconciler.keyNames(planned))) {
        return false;
      }
    }
    return Reconciler.scans(view).stream()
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
