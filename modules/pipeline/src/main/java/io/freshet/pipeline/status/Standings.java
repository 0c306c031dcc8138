package io.freshet.pipeline.status;

import io.freshet.core.source.Position;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.peers.TargetReport;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads from the targets' reports how the views of a definition stand. */
final class Standings {
  private static final Comparator<Status.View> WORSE =
      Comparator.<Status.View>comparingInt(
              view ->
                  List.of(ViewState.LIVE, ViewState.LOADING, ViewState.FAILED)
                      .indexOf(view.state()))
          .thenComparing(view -> Objects.requireNonNullElse(view.lag(), Duration.ZERO));

  private final Capture capture;
  private final Definition definition;
  private final List<TargetReport> targets;

  Standings(Capture capture, Definition definition, List<TargetReport> targets) {
    this.capture = capture;
    this.definition = definition;
    this.targets = targets;
  }

  /** Each view as it stands in the target where it stands worst. */
  List<Status.View> worst(List<PlannedGeneration> generations) {
    return generations.stream()
        .map(
            planned ->
                targets.stream()
                    .map(target -> view(target, planned))
                    .max(WORSE)
                    .orElseGet(() -> unknown(planned)))
        .toList();
  }

  List<Status.View> in(TargetReport target, List<PlannedGeneration> generations) {
    return generations.stream().map(planned -> view(target, planned)).toList();
  }

  List<Status.View> orphans() {
    Map<ViewName, Status.View> views = new LinkedHashMap<>();
    targets.stream()
        .flatMap(target -> target.records().stream())
        .filter(record -> definition.generationOf(record.view()).isEmpty())
        .forEach(
            record ->
                views.putIfAbsent(
                    record.view(),
                    new Status.View(
                        record.view(),
                        ViewState.ORPHANED,
                        null,
                        null,
                        record.refreshedAt(),
                        null,
                        0,
                        null)));
    return List.copyOf(views.values());
  }

  boolean hasReached(TargetReport target, PlannedGroup group, Position goal) {
    return target
        .group(definition, group.id())
        .map(found -> found.checkpoint().position())
        .filter(
            position ->
                position >= goal.order()
                    || (capture.position() >= goal.order() && isUnchanged(group, position)))
        .isPresent();
  }

  private boolean isUnchanged(PlannedGroup group, long since) {
    return !group.watched().isEmpty()
        && capture.lastChanges().getOrDefault(group.id(), Long.MAX_VALUE) <= since;
  }

  private Status.View unknown(PlannedGeneration planned) {
    return new Status.View(
        planned.view(),
        ViewState.LOADING,
        definition.groupOf(planned).group(),
        null,
        null,
        null,
        0,
        null);
  }

  private Status.View view(TargetReport target, PlannedGeneration planned) {
    PlannedGroup group = definition.groupOf(planned);
    TargetReport.OfGroup written = target.group(definition, group.id()).orElse(null);
    TargetReport.OfView view = written == null ? null : written.views().get(planned.id());
    if (written == null || view == null) {
      return unknown(planned);
    }
    Optional<ViewRecord> record = Optional.ofNullable(view.record());
    return new Status.View(
        planned.view(),
        view.state(),
        group.group(),
        record.map(found -> lag(group, found, written.checkpoint())).orElse(null),
        record.map(ViewRecord::refreshedAt).orElse(null),
        written.nextRefresh(),
        written.failures(),
        record
            .filter(found -> view.state() == ViewState.FAILED)
            .map(ViewRecord::error)
            .map(error -> targets.size() == 1 ? error : "in " + target.label() + ", " + error)
            .orElse(null));
  }

  /**
   * The age of the oldest commit that the table lacks or, if it lacks none, the last one's delay.
   * Where the oldest is not known, it is the age of the commit that the table shows.
   */
  private @Nullable Duration lag(PlannedGroup group, ViewRecord record, Checkpoint checkpoint) {
    Instant shown = record.committedAt();
    Instant applied = record.refreshedAt();
    if (shown == null || applied == null) {
      return null;
    }
    Optional<Instant> missing;
    if (record.epoch() != checkpoint.epoch() || capture.trouble().isPresent()) {
      missing = Optional.of(shown);
    } else if (group.isDeferred()) {
      missing = isUnchanged(group, checkpoint.position()) ? Optional.empty() : Optional.of(shown);
    } else {
      missing = capture.backlog().oldestAfter(checkpoint.position(), shown);
    }
    Duration lag =
        missing
            .map(oldest -> Duration.between(oldest, Instant.now()))
            .orElse(Duration.between(shown, applied));
    return lag.isNegative() ? Duration.ZERO : lag; // The source's clock may be ahead of ours.
  }
}
