package io.freshet.pipeline.observe;

import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.Written;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.peers.TargetReport;
import io.freshet.pipeline.stage.Stage;
import io.freshet.pipeline.status.Monitor;
import io.freshet.pipeline.status.Sinks;
import io.freshet.pipeline.status.Status;
import io.freshet.pipeline.views.Names;
import io.freshet.pipeline.views.ViewSet;
import io.freshet.sql.PlannedView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers what the roles tell, wherever they are played, and samples it once a second. */
public final class Observer implements AutoCloseable {
  private static final Duration SAMPLING = Duration.ofSeconds(1);
  private static final int REFRESHES = 10;

  private final Capture capture;
  private final Sinks sinks;
  private final Monitor monitor;
  private final Trends trends = new Trends();
  private final Stage stage = Stage.retryingAll("sampler of the figures");
  private final Histories histories;

  public Observer(Capture capture, Sinks sinks, Monitor monitor) {
    this.capture = capture;
    this.sinks = sinks;
    this.monitor = monitor;
    this.histories = new Histories(view -> sinks.desk().history(view, REFRESHES));
  }

  public void start(Consumer<Throwable> onFailure) {
    stage.start(
        () -> {
          if (stage.pause(SAMPLING)) {
            trends.add(figures(), Instant.now(), System.nanoTime());
          }
        },
        onFailure);
  }

  public Figures figures() {
    Status status = monitor.status();
    Definition definition = capture.definition();
    List<TargetReport> targets = sinks.lastReports();
    Map<Long, Long> bytes = new HashMap<>();
    status
        .processes()
        .forEach(
            process ->
                process.stateBytes().forEach((id, more) -> bytes.merge(id, more, Long::sum)));
    return new Figures(
        status,
        tables(definition, bytes),
        views(status, definition, targets, bytes),
        backlog(definition, targets));
  }

  /** The samples that were taken after a time. */
  public Trends.Window trends(Instant after) {
    return trends.after(after);
  }

  /** It waits for the targets' histories for two seconds at most. */
  public Description describe(String name) {
    Definition definition = capture.definition();
    ViewName view = Names.view(definition, name).view();
    histories.retain(definition.generations().stream().map(PlannedGeneration::view).toList());
    ViewSet views = capture.views();
    Optional<PlannedView> planned =
        views.planned().stream().filter(each -> each.table().name().equals(view)).findAny();
    return new Description(
        view, planned.orElse(null), planned.map(views::sqlOf).orElse(null), histories.of(view));
  }

  @Override
  public void close() {
    stage.stop();
  }

  private List<Figures.OfTable> tables(Definition definition, Map<Long, Long> bytes) {
    Map<TableName, Figures.OfTable> tables = new LinkedHashMap<>();
    for (MirroredTable mirrored : definition.tables()) {
      TableName name = mirrored.table().name();
      tables.put(
          name,
          new Figures.OfTable(
              name, capture.backlog().intake().changesOf(mirrored.id()), bytes.get(mirrored.id())));
    }
    definition
        .watched()
        .forEach(
            watched ->
                tables.computeIfAbsent(
                    watched.table().name(), name -> new Figures.OfTable(name, null, null)));
    return List.copyOf(tables.values());
  }

  private List<Figures.OfView> views(
      Status status, Definition definition, List<TargetReport> targets, Map<Long, Long> bytes) {
    Map<ViewName, List<TableName>> read = new HashMap<>();
    capture
        .views()
        .planned()
        .forEach(
            view ->
                read.put(
                    view.table().name(),
                    ViewSet.captured(view).stream().map(Table::name).distinct().toList()));
    Map<ViewName, PlannedGeneration> kept = new HashMap<>();
    definition.generations().forEach(planned -> kept.put(planned.view(), planned));
    List<Figures.OfView> views = new ArrayList<>();
    for (Status.View view : status.views()) {
      PlannedGeneration planned = kept.get(view.name());
      views.add(
          planned == null
              ? new Figures.OfView(view, List.of(), Map.of(), null)
              : new Figures.OfView(
                  view,
                  read.getOrDefault(view.name(), List.of()),
                  rows(definition, planned, targets),
                  bytes.get(planned.id())));
    }
    return views;
  }

  private static Map<String, Written> rows(
      Definition definition, PlannedGeneration planned, List<TargetReport> targets) {
    Map<String, Written> rows = new LinkedHashMap<>();
    for (TargetReport target : targets) {
      target
          .group(definition, planned.group())
          .map(group -> group.views().get(planned.id()))
          .ifPresent(view -> rows.put(target.label(), view.rows()));
    }
    return rows;
  }

  private @Nullable Long backlog(Definition definition, List<TargetReport> targets) {
    OptionalLong slowest = Sinks.followers(definition, targets).min();
    return slowest.isEmpty() ? null : capture.backlog().intake().changesAfter(slowest.getAsLong());
  }
}
