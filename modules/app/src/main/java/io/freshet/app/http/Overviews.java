package io.freshet.app.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.freshet.core.catalog.TableName;
import io.freshet.core.refresh.PastRefresh;
import io.freshet.pipeline.observe.Description;
import io.freshet.pipeline.observe.Figures;
import io.freshet.pipeline.observe.Trends;
import io.freshet.sql.PlannedView;
import io.freshet.sql.explain.PlanText;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The JSON that the dashboard draws. Scripts may rely on its names too. */
final class Overviews {
  private Overviews() {}

  static ObjectNode overview(Figures figures, Trends.Window trends) {
    ObjectNode report = Reports.standing(figures.status()).put("backlog", figures.backlog());
    report.setAll(Reports.list("views", figures.views(), Overviews::view));
    report.setAll(Reports.list("tables", figures.tables(), Overviews::table));
    return report.set("trends", trends(trends));
  }

  static ObjectNode description(Description description) {
    Optional<PlannedView> planned = Optional.ofNullable(description.planned());
    Optional<Plan> plan = planned.map(PlannedView::program).map(Program::plan);
    ObjectNode report =
        Reports.object().put("view", description.view().toString()).put("sql", description.sql());
    texts(
        report,
        "columns",
        planned.map(
            view ->
                view.table().columns().stream()
                    .map(column -> column.name() + " " + column.type().sql())
                    .toList()));
    texts(report, "reasons", planned.map(PlannedView::reasons));
    texts(report, "warnings", planned.map(PlannedView::warnings));
    texts(report, "plan", plan.map(PlanText::plan));
    texts(report, "state", plan.map(PlanText::state));
    ArrayNode histories = report.putArray("histories");
    new TreeMap<>(description.refreshes())
        .forEach(
            (target, refreshes) ->
                histories
                    .addObject()
                    .put("target", target)
                    .setAll(Reports.list("refreshes", refreshes, Overviews::refresh)));
    return report;
  }

  private static ObjectNode view(Figures.OfView view) {
    ObjectNode entry = Reports.view(view.status()).put("state_bytes", view.stateBytes());
    view.tables().stream().map(TableName::toString).forEach(entry.putArray("tables")::add);
    return entry;
  }

  private static ObjectNode table(Figures.OfTable table) {
    return Reports.object()
        .put("table", table.name().toString())
        .put("changes", table.changes())
        .put("state_bytes", table.stateBytes());
  }

  private static ObjectNode trends(Trends.Window trends) {
    ObjectNode entry = Reports.object();
    trends.times().stream().map(Instant::toEpochMilli).forEach(entry.putArray("times_ms")::add);
    values(entry, "backlog", trends.backlog());
    values(entry, "held_bytes", trends.heldBytes());
    byName(entry.putObject("changes_per_second"), trends.changesPerSecond());
    byName(entry.putObject("lag_ms"), trends.lagMillis());
    byName(entry.putObject("rows_per_second"), trends.rowsPerSecond());
    return entry;
  }

  private static void byName(ObjectNode entry, Map<?, List<Float>> series) {
    series.forEach((name, values) -> values(entry, name.toString(), values));
  }

  private static void values(ObjectNode entry, String name, List<Float> values) {
    ArrayNode array = entry.putArray(name);
    values.forEach(value -> array.add(Float.isFinite(value) ? value : null));
  }

  private static ObjectNode refresh(PastRefresh refresh) {
    return Reports.object()
        .put("reason", refresh.reason())
        .put("started_at", refresh.startedAt().toString())
        .put("finished_at", refresh.finishedAt().toString())
        .put("rows_inserted", refresh.rows().inserted())
        .put("rows_deleted", refresh.rows().deleted())
        .put("error", refresh.error());
  }

  private static void texts(ObjectNode report, String name, Optional<List<?>> items) {
    items.orElse(List.of()).stream().map(String::valueOf).forEach(report.putArray(name)::add);
  }
}
