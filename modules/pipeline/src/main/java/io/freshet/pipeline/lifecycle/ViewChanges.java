package io.freshet.pipeline.lifecycle;

import io.freshet.core.target.Target;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewState;
import io.freshet.log.definition.Definition;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.refresh.Groups;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.stage.Servers;
import io.freshet.pipeline.status.Monitor;
import io.freshet.pipeline.status.Status;
import io.freshet.pipeline.views.Names;
import io.freshet.pipeline.views.Reconciler;
import io.freshet.pipeline.views.Renewal;
import io.freshet.pipeline.views.Step;
import io.freshet.pipeline.views.ViewSet;
import io.freshet.sql.file.ViewsFile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Changes the set of views, one change at a time. All is checked before anything is done. */
public final class ViewChanges {
  private final Servers servers;
  private final Capture capture;
  private final Groups groups;
  private final Monitor monitor;
  private final boolean mayAlter;

  public ViewChanges(
      Servers servers, Capture capture, Groups groups, Monitor monitor, boolean mayAlter) {
    this.servers = servers;
    this.capture = capture;
    this.groups = groups;
    this.monitor = monitor;
    this.mayAlter = mayAlter;
  }

  /**
   * What a file comes to.
   *
   * @param warnings what its author should know, a line each
   */
  public record Applied(List<Step> steps, List<String> warnings) {}

  /** Makes the pipeline keep just a file's views, and returns once all are filled. */
  public Applied apply(ViewsFile file, boolean dryRun) throws InterruptedException {
    ViewSet views = ViewSet.plan(file, servers.source().catalog());
    try (Target target = servers.targets().get()) {
      views.check(servers.source(), target, mayAlter);
    }
    List<Step> steps = dryRun ? foresee(views) : install(views);
    List<String> warnings = new ArrayList<>(views.warnings());
    for (Status.View view : dryRun ? List.<Status.View>of() : monitor.awaitFilled(List.of())) {
      boolean kept =
          steps.stream()
              .anyMatch(
                  step ->
                      step.action() == Step.Action.KEEP
                          && step.subject().equals(view.name().toString()));
      if (!kept) {
        Monitor.checked(List.of(view));
      } else if (view.state() == ViewState.FAILED) {
        warnings.add("The view " + view.name() + " is unchanged, and has failed: " + view.error());
      }
    }
    return new Applied(steps, warnings);
  }

  /**
   * Removes views that are kept or orphaned. A crash in between leaves them orphaned.
   *
   * @return the tables that are no longer captured
   */
  public synchronized List<Step> drop(List<String> names, boolean preserveTables)
      throws InterruptedException {
    Definition last = groups.awaitSettled();
    Map<String, ViewName> known = new LinkedHashMap<>();
    groups.records().forEach(record -> known.put(record.view().toString(), record.view()));
    List<ViewName> views =
        names.stream()
            .distinct()
            .map(
                name ->
                    Optional.ofNullable(known.get(name))
                        .orElseThrow(() -> Names.unknown("view", name, known.keySet().stream())))
            .toList();
    ViewSet rest = capture.views().without(Set.copyOf(views));
    try (Target target = servers.targets().get()) {
      target.checkDrop(views, preserveTables);
    }
    boolean anyKept = views.stream().anyMatch(view -> last.generationOf(view).isPresent());
    List<Step> steps = anyKept ? install(rest) : List.of();
    groups.drop(views, preserveTables);
    return steps.stream().filter(step -> step.action() == Step.Action.RELEASE).toList();
  }

  private List<Step> foresee(ViewSet views) {
    Definition last = capture.definition();
    return Step.between(
        last, Reconciler.next(last, views.adapt(), views.relationsNow().tables(), Renewal.NONE));
  }

  private synchronized List<Step> install(ViewSet views) throws InterruptedException {
    Definition last = capture.definition();
    Definition next = Outcomes.await(capture.redefine(views, Renewal.NONE));
    groups.awaitSettled();
    return Step.between(last, next);
  }
}
