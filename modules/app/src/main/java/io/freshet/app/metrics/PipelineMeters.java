package io.freshet.app.metrics;

import io.freshet.core.refresh.Group;
import io.freshet.core.source.Retention;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewState;
import io.freshet.pipeline.Pipeline;
import io.freshet.pipeline.observe.Figures;
import io.freshet.pipeline.peers.Member;
import io.freshet.pipeline.roles.Lead;
import io.freshet.pipeline.status.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the value of each {@link Meter}. */
final class PipelineMeters {
  private final Scrape scrape;

  PipelineMeters(Scrape scrape) {
    this.scrape = scrape;
  }

  /** Those that every process has. */
  void ofProcess(@Nullable Pipeline pipeline, long warnings) {
    scrape.add(Meter.READY, pipeline == null ? 0 : 1);
    scrape.add(Meter.WARNINGS_TOTAL, warnings);
    if (pipeline != null) {
      Member self = pipeline.peers().members().get(0);
      self.roles()
          .forEach(
              role ->
                  scrape.add(
                      Meter.ROLE_ACTIVE, self.active().contains(role) ? 1 : 0, role.label()));
      scrape.add(
          Meter.DATA_DIRECTORY_FREE_BYTES,
          pipeline.settings().dataDirectory().toFile().getUsableSpace());
    }
  }

  /**
   * Those of the whole pipeline. Only the process that captures has them, so no sum counts one
   * twice.
   */
  void ofPipeline(Lead lead) {
    Figures figures = lead.observer().figures();
    Status status = figures.status();
    figures.views().forEach(this::ofView);
    status
        .targets()
        .forEach(target -> target.views().forEach(view -> inTarget(view, target.label())));
    for (Figures.OfTable table : figures.tables()) {
      scrape.add(Meter.TABLE_CHANGES_TOTAL, table.changes(), table.name());
      scrape.add(Meter.TABLE_STATE_BYTES, table.stateBytes(), table.name());
    }
    scrape.add(Meter.BACKLOG_CHANGES, figures.backlog());
    scrape.add(Meter.RETRIES, status.retries().size());
    Status.Load load = status.load();
    if (load != null) {
      scrape.add(Meter.LOAD_ROWS, load.rows());
      scrape.add(Meter.LOAD_EXPECTED_ROWS, load.expectedRows());
    }
    Retention retention = status.retention();
    if (retention != null) {
      scrape.add(Meter.SOURCE_HELD_BYTES, retention.heldBytes());
      scrape.add(Meter.SOURCE_LIMIT_BYTES, retention.limitBytes());
    }
    lead.logs()
        .inquire()
        .orElse(List.of())
        .forEach(log -> scrape.add(Meter.LOG_BYTES, log.bytes(), log.name()));
  }

  private void ofView(Figures.OfView view) {
    ViewName name = view.status().name();
    for (ViewState state : ViewState.values()) {
      scrape.add(Meter.VIEW_STATE, state == view.status().state() ? 1 : 0, name, state.label());
    }
    scrape.add(Meter.VIEW_STATE_BYTES, view.stateBytes(), name);
    view.rows()
        .forEach(
            (target, rows) -> {
              scrape.add(Meter.VIEW_ROWS_TOTAL, rows.inserted(), name, target, "inserted");
              scrape.add(Meter.VIEW_ROWS_TOTAL, rows.deleted(), name, target, "deleted");
            });
  }

  private void inTarget(Status.View view, String target) {
    Group group = view.group();
    Duration lag = view.lag();
    Instant refreshed = view.lastRefresh();
    if (lag != null && group != null) {
      scrape.add(
          Meter.VIEW_LAG_SECONDS,
          lag.toMillis() / 1e3,
          view.name(),
          target,
          group.timing().isDeferred() ? "deferred" : "commit");
    }
    if (refreshed != null) {
      scrape.add(
          Meter.VIEW_LAST_REFRESH_TIMESTAMP_SECONDS,
          refreshed.toEpochMilli() / 1e3,
          view.name(),
          target);
    }
    scrape.add(Meter.VIEW_REFRESH_FAILURES, view.failures(), view.name(), target);
  }
}
