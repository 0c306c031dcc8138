package io.freshet.pipeline.lifecycle;

import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewState;
import io.freshet.log.definition.Definition;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.capture.Origin;
import io.freshet.pipeline.stage.Destination;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.status.Monitor;
import io.freshet.pipeline.status.Sinks;
import io.freshet.pipeline.status.Status;
import io.freshet.pipeline.views.Names;
import io.freshet.pipeline.views.Reconciler;
import io.freshet.pipeline.views.Renewal;
import io.freshet.pipeline.views.Step;
import io.freshet.pipeline.views.ViewSet;
import io.freshet.pipeline.views.ViewsText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Changes the set of views, one change at a time. All is checked before anything is done. */
public final class ViewChanges {
  private final Origin origin;
  private final Capture capture;
  private final Sinks sinks;
  private final Monitor monitor;

  public ViewChanges(Origin origin, Capture capture, Sinks sinks, Monitor monitor) {
    this.origin = origin;
    this.capture = capture;
    this.sinks = sinks;
    this.monitor = monitor;
  }

  /**
   * What a file comes to.
   *
   * @param warnings what its author should know, a line each
   */
  public record Applied(List<Step> steps, List<String> warnings) {}

  /** Makes the pipeline keep just a file's views, and returns once all are filled. */
  public Applied apply(ViewsText file, boolean dryRun) throws InterruptedException {
    Source source = origin.source();
    ViewSet views =
        ViewSet.plan(capture.views().stored().withFile(file.fileName(), file.text()), source);
    source.check(views.tables(), origin.mayAlter());
    Destination.checkEach(sinks.destinations(), target -> views.check(source, target));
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
    Sinks.Settled settled = sinks.awaitSettled();
    Definition last = settled.definition();
    Map<String, ViewName> known = new LinkedHashMap<>();
    settled.targets().stream()
        .flatMap(target -> target.records().stream())
        .forEach(record -> known.put(record.view().toString(), record.view()));
    List<ViewName> views =
        names.stream()
            .distinct()
            .map(
                name ->
                    Optional.ofNullable(known.get(name))
                        .orElseThrow(() -> Names.unknown("view", name, known.keySet().stream())))
            .toList();
    ViewSet rest = capture.views().without(views, origin.source());
    for (Destination destination : sinks.destinations()) {
      try (Target target = destination.open()) {
        target.checkDrop(views, preserveTables);
      }
    }
    boolean anyKept = views.stream().anyMatch(view -> last.generationOf(view).isPresent());
    List<Step> steps = anyKept ? install(rest) : List.of();
    sinks.desk().drop(views, preserveTables);
    return steps.stream().filter(step -> step.action() == Step.Action.RELEASE).toList();
  }

  private List<Step> foresee(ViewSet views) {
    Definition last = capture.definition();
    return Step.between(
        last,
        Reconciler.next(
            last, origin.partitions(), views.adapt(), views.relationsNow().tables(), Renewal.NONE));
  }

  private synchronized List<Step> install(ViewSet views) throws InterruptedException {
    Definition last = capture.definition();
    Definition next = Outcomes.await(capture.redefine(views, Renewal.NONE));
    sinks.awaitSettled();
    return Step.between(last, next);
  }
}
