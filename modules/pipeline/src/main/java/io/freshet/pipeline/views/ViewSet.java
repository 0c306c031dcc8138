package io.freshet.pipeline.views;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.Method;
import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.file.Stated;
import io.freshet.sql.file.ViewDefinition;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views of a file, and their plans as the source's tables change under them. */
public final class ViewSet {

  private final ViewsFile file;
  private final Catalog catalog;
  private volatile List<Wanted> views;

  /** What the plans were last held against; null if they must be made anew in any case. */
  private volatile @Nullable Relations adaptedTo;

  /** A view that is to be kept, unless there is an error. */
  public record Wanted(PlannedView view, @Nullable String error) {}

  /** Relations of the source at one time. Tables that cannot be captured are left out. */
  public record Relations(Map<TableName, Table> tables, Set<Relation.PlainView> plainViews) {
    public List<Table> tableList() {
      return List.copyOf(tables.values());
    }
  }

  private ViewSet(ViewsFile file, Catalog catalog, List<Wanted> views) {
    this.file = file;
    this.catalog = catalog;
    this.views = views;
    this.adaptedTo = relationsNow();
  }

  /** Plans a file's views, and refuses it if any is wrong. */
  public static ViewSet plan(ViewsFile file, Catalog catalog) {
    return new ViewSet(
        file,
        catalog,
        new Planner(catalog).plan(file).stream().map(view -> new Wanted(view, null)).toList());
  }

  /** The same without some views, which no other may read. Those that stay need not be well. */
  public ViewSet without(Set<ViewName> names) {
    for (PlannedView view : planned()) {
      for (ViewName read :
          names.contains(view.table().name()) ? List.<ViewName>of() : view.reads()) {
        if (names.contains(read)) {
          throw new FreshetException(
              ErrorCode.VIEW_IN_USE,
              "the view " + view.table().name() + " reads " + read,
              "Drop both in one call, or first apply a file in which it does not.");
        }
      }
    }
    return new ViewSet(
        file.without(names),
        catalog,
        views.stream().filter(wanted -> !names.contains(wanted.view().table().name())).toList());
  }

  public List<PlannedView> planned() {
    return views.stream().map(Wanted::view).toList();
  }

  public List<ViewTable> shapes() {
    return planned().stream().map(PlannedView::table).toList();
  }

  /** The tables that the views read or watch, as they were when planned. */
  public List<Table> tables() {
    Map<TableName, Table> tables = new LinkedHashMap<>();
    planned().forEach(view -> captured(view).forEach(table -> tables.put(table.name(), table)));
    return List.copyOf(tables.values());
  }

  /** The tables that must be in the source's log for a view. */
  public static List<Table> captured(PlannedView view) {
    return Stream.concat(view.tables().stream(), view.watched().stream()).toList();
  }

  /** Throws unless the views can be kept from this source in this target. Changes nothing. */
  public void check(Source source, Target target, boolean mayAlter) {
    source.check(tables(), mayAlter);
    target.check(shapes());
    checkAdoptions(source, target);
  }

  /** Adopting a table that the views read would rewrite the application's own rows. */
  public void checkAdoptions(Source source, Target target) {
    List<ViewName> adopted =
        shapes().stream().filter(ViewTable::prebuilt).map(ViewTable::name).toList();
    if (adopted.isEmpty() || !source.identity().equals(target.identity())) {
      return;
    }
    Set<TableName> read = new HashSet<>();
    planned().forEach(view -> read.addAll(catalog.relationsRead(view.query())));
    for (ViewName view : adopted) {
      if (catalog
          .relation(view.schema(), view.name())
          .filter(table -> read.contains(table.name()))
          .isPresent()) {
        throw new FreshetException(
            ErrorCode.PREBUILT_MISFIT,
            "the prebuilt table " + view + " is one of the source's tables that the views read",
            "Give the view another name, or give --target another database.");
      }
    }
  }

  /** What the file's author may not expect, a line each. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    Iterator<ViewDefinition> definitions = file.views().iterator();
    for (PlannedView view : planned()) {
      Stated<Method> asked = definitions.next().refresh().method();
      String subject = "The view " + view.table().name();
      if (!view.reasons().isEmpty() && (asked == null || asked.value() != Method.COMPLETE)) {
        warnings.add(
            view.reasons().stream()
                .map(reason -> "\n  " + reason)
                .collect(
                    Collectors.joining(
                        "",
                        subject
                            + " is refreshed completely, "
                            + view.group().timing()
                            + ", because:",
                        "")));
      }
      view.warnings().forEach(warning -> warnings.add(subject + ": " + warning + "."));
    }
    return warnings;
  }

  public boolean readsClock() {
    return planned().stream()
        .anyMatch(
            view -> view.program() != null && view.program().leaves().contains(new Plan.Clock()));
  }

  /** The tables and plain views that the views read, as the source has them now. */
  public Relations relationsNow() {
    Set<TableName> names = new LinkedHashSet<>();
    for (PlannedView view : planned()) {
      captured(view).forEach(table -> names.add(table.name()));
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
    boolean replan =
        !allFit(views, now)
            || (!now.equals(adaptedTo)
                && views.stream()
                    .anyMatch(old -> old.error() != null || old.view().program() == null));
    if (replan) {
      Iterator<PlannedView> fresh = new Planner(catalog).planDespiteErrors(file).iterator();
      views = planned().stream().map(old -> adapt(old, fresh.next(), now)).toList();
    }
    adaptedTo = now;
    return views;
  }

  /**
   * Whether a complete view would now have other columns, which nothing else tells if it watches no
   * table. If so, the next {@link #adapt} takes them.
   */
  public boolean findOutdated() {
    Iterator<PlannedView> fresh = new Planner(catalog).planDespiteErrors(file).iterator();
    for (PlannedView old : planned()) {
      PlannedView now = fresh.next();
      if (old.program() == null && now.error() == null && !now.table().equals(old.table())) {
        adaptedTo = null;
        return true;
      }
    }
    return false;
  }

  /** Whether the views that are to be kept can be, with the relations as given. */
  public static boolean allFit(List<Wanted> views, Relations relations) {
    return views.stream()
        .allMatch(wanted -> wanted.error() != null || fits(wanted.view(), relations));
  }

  /**
   * A complete view that no longer plans keeps its query, which tells of the fault when it runs.
   */
  private static Wanted adapt(PlannedView old, PlannedView fresh, Relations now) {
    if (old.program() == null) {
      return new Wanted(fresh.error() == null ? fresh : old, null);
    }
    if (fits(old, now)) {
      return new Wanted(old, null);
    }
    return new Wanted(fresh.error() == null ? fresh : old, fresh.error());
  }

  /** Whether all that the plan took for granted still holds: its columns, keys and plain views. */
  private static boolean fits(PlannedView view, Relations relations) {
    if (view.program() == null) {
      return true;
    }
    Map<TableName, Table> tables = relations.tables();
    for (Table planned : view.tables()) {
      Table now = tables.get(planned.name());
      if (now == null
          || !now.expandsAs(planned)
          || !Reconciler.keyNames(now).equals(Reconciler.keyNames(planned))) {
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
}
