package io.freshet.pipeline.verify;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.RetriableException;
import io.freshet.core.source.Cut;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.ViewName;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.topic.FrameReader;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.lifecycle.Refreshes;
import io.freshet.pipeline.logs.Hold;
import io.freshet.pipeline.logs.Logs;
import io.freshet.pipeline.peers.TargetReport;
import io.freshet.pipeline.stage.Destination;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.status.Monitor;
import io.freshet.pipeline.status.Sinks;
import io.freshet.pipeline.views.Names;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compares views with the source, one call at a time, and mends those that differ. */
public final class Verifier {
  private static final int ATTEMPTS = 5;
  private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(1);

  private final Kafka kafka;
  private final Capture capture;
  private final Sinks sinks;
  private final Logs logs;
  private final Monitor monitor;
  private final Refreshes refreshes;
  private final Path scratch;

  public Verifier(
      Kafka kafka,
      Capture capture,
      Sinks sinks,
      Logs logs,
      Monitor monitor,
      Refreshes refreshes,
      Path scratch) {
    this.kafka = kafka;
    this.capture = capture;
    this.sinks = sinks;
    this.logs = logs;
    this.monitor = monitor;
    this.refreshes = refreshes;
    this.scratch = scratch;
  }

  /**
   * Verifies views, or with no names all of them.
   *
   * @param repair whether one that differs is rebuilt: from Kafka and, if that does not help, from
   *     the source
   */
  public synchronized List<Verdict.In> verify(List<String> names, boolean repair)
      throws InterruptedException {
    monitor.awaitFilledSomewhere(names);
    List<Verdict.In> verdicts = new ArrayList<>();
    for (Destination destination : sinks.destinations()) {
      TargetReport away =
          sinks.reports().stream()
              .filter(report -> report.label().equals(destination.label()) && report.away())
              .findAny()
              .orElse(null);
      List<Verdict> found =
          away == null
              ? verify(destination, names, repair)
              : Names.views(capture.definition(), names).stream()
                  .map(
                      planned ->
                          new Verdict(
                              planned.view(),
                              Verdict.Outcome.FAILED,
                              null,
                              String.join("; ", away.troubles())))
                  .toList();
      found.forEach(verdict -> verdicts.add(new Verdict.In(destination.label(), verdict)));
    }
    return verdicts;
  }

  private List<Verdict> verify(Destination destination, List<String> names, boolean repair)
      throws InterruptedException {
    Map<ViewName, Verdict> verdicts = new LinkedHashMap<>();
    examine(destination, names).forEach(verdict -> verdicts.put(verdict.view(), verdict));
    for (boolean fromSource : repair ? List.of(false, true) : List.<Boolean>of()) {
      List<String> wrong =
          verdicts.values().stream()
              .filter(verdict -> verdict.outcome() == Verdict.Outcome.DIFFERS)
              .map(verdict -> verdict.view().toString())
              .toList();
      if (!wrong.isEmpty()) {
        refreshes.rebuild(wrong, fromSource);
        examine(destination, wrong)
            .forEach(again -> verdicts.merge(again.view(), again, Verifier::afterRepair));
      }
    }
    return List.copyOf(verdicts.values());
  }

  private static Verdict afterRepair(Verdict first, Verdict again) {
    return again.isBad()
        ? again
        : new Verdict(first.view(), Verdict.Outcome.REPAIRED, first.difference(), again.note());
  }

  private List<Verdict> examine(Destination destination, List<String> names)
      throws InterruptedException {
    Map<ViewName, Verdict> verdicts = new HashMap<>();
    for (int attempt = 1; ; attempt++) {
      monitor.awaitFilledSomewhere(names);
      Definition definition = sinks.awaitSettled().definition();
      List<PlannedGeneration> named = Names.views(definition, names);
      try {
        for (PlannedGroup group : definition.groups()) {
          List<PlannedGeneration> views =
              named.stream()
                  .filter(
                      planned ->
                          planned.group() == group.id() && !verdicts.containsKey(planned.view()))
                  .toList();
          if (!views.isEmpty()) {
            examine(destination, group, views)
                .forEach(verdict -> verdicts.put(verdict.view(), verdict));
          }
        }
        return named.stream().map(planned -> requireNonNull(verdicts.get(planned.view()))).toList();
      } catch (RetriableException fault) {
        if (attempt == ATTEMPTS) {
          throw fault;
        }
        sinks.pause(BETWEEN_ATTEMPTS);
      }
    }
  }

  private List<Verdict> examine(
      Destination destination, PlannedGroup group, List<PlannedGeneration> views)
      throws InterruptedException {
    String topic = kafka.topics(capture.definition()).log(group);
    try (Hold unused = logs.hold(topic);
        FrameReader log = kafka.reader(topic);
        Target target = destination.open();
        TargetSnapshot shown = target.snapshot(group.id())) {
      Examination examination = new Examination(shown, log, scratch);
      if (!examination.isCovered()) {
        return views.stream().map(Examination::uncovered).toList();
      }
      if (group.isComplete()) {
        return examination.complete(views);
      }
      try (Cut cut = capture.probe()) {
        List<Verdict> verdicts = examination.fast(queries(views), cut, () -> checkStillKept(views));
        // A change that the log does not carry may have come just before the cut.
        if (verdicts.stream().anyMatch(Verdict::isBad) && capture.mark(false).isEmpty()) {
          throw Examination.overtaken();
        }
        checkStillKept(views);
        return verdicts;
      }
    }
  }

  private void checkStillKept(List<PlannedGeneration> views) throws InterruptedException {
    sinks.pause(Duration.ZERO);
    if (!capture.definition().generations().containsAll(views)) {
      throw Examination.overtaken();
    }
  }

  private Map<PlannedGeneration, String> queries(List<PlannedGeneration> views) {
    Map<ViewName, String> byName = new HashMap<>();
    capture.views().planned().forEach(view -> byName.put(view.table().name(), view.query()));
    Map<PlannedGeneration, String> queries = new LinkedHashMap<>();
    views.forEach(
        planned ->
            queries.put(
                planned,
                Optional.ofNullable(byName.get(planned.view()))
                    .orElseThrow(Examination::overtaken)));
    return queries;
  }
}
