package io.freshet.sql;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.sql.FilePlanner.Tolerance;
import io.freshet.sql.file.ViewsFile;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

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
   * @throws FreshetException at the first view that is wrong, or that must be fast and is not
   */
  public List<PlannedView> plan(ViewsFile file) {
    return plan(file, Tolerance.NONE);
  }

  /** As {@link #plan}, but a view that must be fast and is not has that as its error. */
  public List<PlannedView> explain(ViewsFile file) {
    return plan(file, Tolerance.NOT_FAST);
  }

  /** As {@link #plan}, but a view that would be refused has an error, as do those that read it. */
  public List<PlannedView> planDespiteErrors(ViewsFile file) {
    return plan(file, Tolerance.ALL);
  }

  private List<PlannedView> plan(ViewsFile file, Tolerance tolerance) {
    FutureTask<List<PlannedView>> task =
        new FutureTask<>(() -> new FilePlanner(catalog, file, tolerance).plan());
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
}
