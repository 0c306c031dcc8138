package io.freshet.sql;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.refresh.Method;
import io.freshet.core.refresh.Timing;
import io.freshet.sql.bind.BoundView;
import io.freshet.sql.bind.Operations;
import io.freshet.sql.bind.ViewBinder;
import io.freshet.sql.file.Stated;
import io.freshet.sql.file.ViewDefinition;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.optimize.Optimizer;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import io.freshet.sql.token.LimitException;
import io.freshet.sql.token.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Plans one file. Each query is first planned as if all views could be fast, since a later view can
 * make an earlier one of its group complete. Methods are settled after that.
 */
final class FilePlanner {
  /** Which refusals become a view's error, and spare the rest of the file. */
  enum Tolerance {
    NONE,
    NOT_FAST,
    ALL
  }

  private final Catalog catalog;
  private final Tolerance tolerance;
  private final Operations operations;
  private final List<Draft> drafts;
  private final Dependencies dependencies;
  private final List<BoundView> bound = new ArrayList<>();

  /** For each named group that is complete, the view that made it so. */
  private final Map<String, Draft> completeGroups = new HashMap<>();

  FilePlanner(Catalog source, ViewsFile file, Tolerance tolerance) {
    this.catalog = new RememberingCatalog(source);
    this.tolerance = tolerance;
    this.operations = Operations.of(catalog);
    this.drafts = file.views().stream().map(Draft::new).toList();
    this.dependencies = new Dependencies(catalog, drafts);
  }

  List<PlannedView> plan() {
    for (Draft draft : drafts) {
      attempt(draft, () -> describe(draft));
      attempt(draft, () -> bind(draft));
    }
    int groups;
    do {
      groups = completeGroups.size();
      drafts.forEach(draft -> attempt(draft, () -> settle(draft)));
    } while (completeGroups.size() > groups);
    Watching watching = new Watching(catalog, dependencies);
    for (Draft draft : drafts) {
      if (completeGroups.containsKey(draft.groupName())) {
        draft.method = Method.COMPLETE;
      }
      attempt(draft, () -> watching.resolve(draft));
    }
    return drafts.stream().map(Draft::finish).toList();
  }

  private void attempt(Draft draft, Runnable step) {
    try {
      if (draft.error == null) {
        step.run();
      }
    } catch (FreshetException e) {
      if (tolerance != Tolerance.ALL || e instanceof RetriableException) {
        throw e;
      }
      draft.error = e;
    }
  }

  private void describe(Draft draft) {
    dependencies.resolve(draft);
    requireSoundReads(draft);
    draft.columns = SourceCheck.columns(catalog, draft.definition, SourceQuery.asWritten(draft));
    draft.query = SourceQuery.runnable(draft);
  }

  private void requireSoundReads(Draft draft) {
    draft.reads.forEach(
        (name, read) -> {
          if (read.error != null && tolerance == Tolerance.ALL) {
            throw name.first()
                .place()
                .error(
                    read.error.code(),
                    "it reads the view " + name + ", which has an error",
                    "Mend that view.");
          }
        });
  }

  private void bind(Draft draft) {
    ViewDefinition definition = draft.definition;
    BoundView view = new BoundView(definition, draft.columns, null, List.of(), List.of(), Map.of());
    try {
      BoundView tried = ViewBinder.bind(operations, definition, draft.columns, bound);
      tried
          .refusals()
          .forEach(r -> draft.reasons.add(Reason.at(r.place(), r.getMessage(), r.rewrite())));
      Plan plan = tried.plan();
      if (plan != null) {
        plan = Optimizer.optimize(plan);
        draft.program =
            new Program(
                plan, catalog.timeZone(), Comparisons.libraryVersions(plan), tried.weights());
        draft.tables = tried.tables();
      }
      view = tried;
    } catch (LimitException e) {
      draft.reasons.add(
          Reason.at(e.placeIn(definition.place()), e.limit(), "split it into smaller views"));
    } catch (FreshetException e) {
      throw e;
    } catch (RuntimeException e) {
      // The source can still run it, so even a fault of ours is only a reason.
      draft.reasons.add(
          Reason.at(definition.place(), "Freshet has a fault with this query: " + e, null));
    }
    bound.add(view);
  }

  private void settle(Draft draft) {
    requireSoundReads(draft);
    draft.reads.forEach(
        (name, read) -> {
          String text = "it reads the view " + name.name().text() + ", which is not fast";
          if ((read.method == Method.COMPLETE || read.error != null)
              && draft.reasons.stream().noneMatch(reason -> reason.text().equals(text))) {
            draft.reasons.add(Reason.at(name.first().place(), text, null));
          }
        });
    String group = draft.groupName();
    Draft cause = completeGroups.get(group);
    if (draft.method == Method.FAST && (cause != null || !draft.reasons.isEmpty())) {
      String why =
          cause == null || !draft.reasons.isEmpty()
              ? draft.reasonsInOrder().stream()
                  .map(reason -> "\n  " + reason)
                  .collect(Collectors.joining())
              : " its group " + group + " holds the complete view " + cause.definition.name();
      fallBack(draft, why);
    }
    if (group != null && draft.method == Method.COMPLETE) {
      completeGroups.putIfAbsent(group, draft);
    }
  }

  /** Makes a view complete, or refuses it if a clause forbids that. */
  private void fallBack(Draft draft, String why) {
    ViewDefinition view = draft.definition;
    Stated<Method> method = view.refresh().method();
    Stated<Long> keepDeltas = view.keepDeltas();
    if (method != null) {
      String group = draft.groupName();
      refuse(
          draft,
          view.place(),
          (group == null ? "is declared FAST" : "is in the FAST group " + group)
              + ", but cannot be fast:"
              + why,
          group == null
              ? "Rewrite the query, or write REFRESH FORCE, which has the source run it again."
              : "Rewrite the query, or take the view out of the group, which has one method.");
    } else if (keepDeltas != null) {
      refuse(
          draft,
          keepDeltas.place(),
          "has KEEP DELTAS, but cannot be fast:" + why,
          "Make the view fast, or remove KEEP DELTAS.");
    } else {
      draft.method = Method.COMPLETE;
      if (draft.reasons.isEmpty()) {
        draft.warnings.add("it could be fast, but" + why);
      }
      Stated<Timing> timing = view.refresh().timing();
      if (timing != null && !timing.value().isDeferred()) {
        draft.warnings.add("ON COMMIT needs a fast view, so it is refreshed " + draft.timing());
      }
    }
  }

  private void refuse(Draft draft, Place place, String fault, String fix) {
    FreshetException error =
        place.error(ErrorCode.NOT_FAST, "view " + draft.definition.name() + " " + fault, fix);
    if (tolerance == Tolerance.NONE) {
      throw error;
    }
    draft.error = error;
  }
}
