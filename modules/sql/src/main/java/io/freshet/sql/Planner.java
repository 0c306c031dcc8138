package io.freshet.sql;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.refresh.Group;
import io.freshet.core.target.ViewTable;
import io.freshet.sql.bind.BoundView;
import io.freshet.sql.bind.Operations;
import io.freshet.sql.bind.ViewBinder;
import io.freshet.sql.file.ViewDefinition;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.optimize.NonNullColumns;
import io.freshet.sql.optimize.Optimizer;
import io.freshet.sql.optimize.UniqueKeys;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.parse.Refusal;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import io.freshet.sql.token.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** Plans views against a source's catalog. The same file and catalog always give equal plans. */
public final class Planner {
  /**
   * Calcite's parser takes many frames for each level of nesting, more than a default stack holds.
   */
  private static final long STACK_BYTES = 64L << 20;

  private final Catalog catalog;

  public Planner(Catalog catalog) {
    this.catalog = catalog;
  }

  /**
   * One result for each view, in the file's order.
   *
   * @throws FreshetException at the first view that is wrong or too large, with its place
   */
  public List<PlannedView> plan(ViewsFile file) {
    return plan(file, false);
  }

  /**
   * As {@link #plan}, but a view that is wrong is merely not fast, with the error as its reason.
   */
  public List<PlannedView> planDespiteErrors(ViewsFile file) {
    return plan(file, true);
  }

  private List<PlannedView> plan(ViewsFile file, boolean lenient) {
    FutureTask<List<PlannedView>> task = new FutureTask<>(() -> planAll(file, lenient));
    Thread thread = new Thread(null, task, "freshet-planner", STACK_BYTES);
    thread.setDaemon(true);
    thread.start();
    try {
      return task.get();
    } catch (InterruptedException e) {
      task.cancel(true);
      Thread.currentThread().interrupt();
      throw new FreshetException(ErrorCode.INTERNAL, "planning was interrupted", "Try again.", e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException fault) {
        throw fault;
      }
      throw new IllegalStateException(e.getCause());
    }
  }

  private List<PlannedView> planAll(ViewsFile file, boolean lenient) {
    String timeZone = catalog.timeZone();
    RememberingCatalog remembering = new RememberingCatalog(catalog, timeZone);
    Operations operations = new Operations(remembering);
    List<BoundView> bound = new ArrayList<>();
    List<PlannedView> planned = new ArrayList<>();
    for (ViewDefinition definition : file.views()) {
      List<Column> columns = List.of();
      BoundView view;
      try {
        columns = SourceCheck.columns(remembering, definition, bound);
        view = asDeclared(ViewBinder.bind(operations, definition, columns, bound));
        planned.add(finish(view, remembering));
      } catch (RuntimeException e) {
        if (e instanceof RetriableException || (e instanceof FreshetException && !lenient)) {
          throw e;
        }
        // Even a fault of ours is only a reason, and spares the other views.
        String cause =
            e instanceof FreshetException error
                ? error.getMessage()
                : "Freshet has a fault with this query: " + e;
        Refusal fault = new Refusal(definition.place(), cause, null);
        view = new BoundView(definition, columns, null, List.of(fault), List.of());
        planned.add(finish(view, remembering));
      }
      bound.add(view);
    }
    return List.copyOf(planned);
  }

  /** A view that asks for complete refresh has no plan, even if its query would allow one. */
  private static BoundView asDeclared(BoundView view) {
    Place complete = view.definition().complete();
    if (complete == null) {
      return view;
    }
    List<Refusal> refusals = new ArrayList<>(view.refusals());
    refusals.add(
        0,
        new Refusal(
            complete,
            "REFRESH COMPLETE is not available in this release",
            refusals.isEmpty() ? "remove the clause, since the query is fast" : null));
    return new BoundView(view.definition(), view.columns(), null, refusals, view.tables());
  }

  private static PlannedView finish(BoundView view, RememberingCatalog catalog) {
    Plan bound = view.plan();
    Plan plan = bound == null ? null : Optimizer.optimize(bound);
    return new PlannedView(
        table(view, plan),
        Group.DEFAULT,
        plan == null
            ? null
            : new Program(plan, catalog.timeZone(), Comparisons.libraryVersions(plan)),
        view.refusals().stream().map(Planner::reason).toList(),
        "",
        List.of(),
        view.tables(),
        List.of(),
        catalog.plainViews(),
        null);
  }

  private static ViewTable table(BoundView view, @Nullable Plan plan) {
    Set<Integer> notNull = plan == null ? Set.of() : NonNullColumns.of(plan);
    List<Column> columns = new ArrayList<>();
    for (Column column : view.columns()) {
      columns.add(new Column(column.name(), column.type(), !notNull.contains(columns.size())));
    }
    ViewDefinition definition = view.definition();
    List<Integer> key = plan == null ? List.of() : UniqueKeys.of(plan);
    return new ViewTable(
        definition.name(), List.copyOf(columns), key, definition.indexes(), false, 0);
  }

  private static Reason reason(Refusal refusal) {
    Place place = refusal.place();
    return new Reason(refusal.getMessage(), place.line(), place.column(), refusal.rewrite());
  }
}
