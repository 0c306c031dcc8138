package io.freshet.app.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.Group;
import io.freshet.core.source.Retention;
import io.freshet.pipeline.lifecycle.ViewChanges;
import io.freshet.pipeline.logs.LogStatus;
import io.freshet.pipeline.peers.Member;
import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.status.Status;
import io.freshet.pipeline.tail.Tail;
import io.freshet.pipeline.upkeep.Destruction;
import io.freshet.pipeline.upkeep.Finding;
import io.freshet.pipeline.verify.Verdict;
import io.freshet.pipeline.views.Step;
import io.freshet.sql.answer.Difference;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON that the API serves and {@code --json} prints. Scripts rely on its names. */
public final class Reports {
  private Reports() {}

  public static ObjectNode error(FreshetException error) {
    return object().set("error", fault(error));
  }

  /** The error of {@link #error}. A code from a later release counts as an internal one. */
  static FreshetException toError(JsonNode report) {
    JsonNode error = report.path("error");
    ErrorCode code =
        Stream.of(ErrorCode.values())
            .filter(known -> known.name().equals(error.path("code").asText()))
            .findAny()
            .orElse(ErrorCode.INTERNAL);
    return new FreshetException(code, error.path("message").asText(), error.path("fix").asText());
  }

  static ObjectNode identity(Identity identity) {
    return object().put("name", identity.name()).put("source", identity.source());
  }

  static Optional<Identity> toIdentity(JsonNode report) {
    return report.has("name") && report.has("source")
        ? Optional.of(new Identity(report.path("name").asText(), report.path("source").asText()))
        : Optional.empty();
  }

  /** The logs are null if Kafka has not told of them in time. */
  static ObjectNode status(Status status, @Nullable List<LogStatus> logs) {
    ObjectNode report = standing(status);
    return logs == null ? report.putNull("logs") : report.setAll(logs(logs));
  }

  /** The part of {@link #status} that needs no answer from Kafka. */
  static ObjectNode standing(Status status) {
    ObjectNode report = views(status.views());
    Status.Load load = status.load();
    if (load == null) {
      report.putNull("load");
    } else {
      report.putObject("load").put("rows", load.rows()).put("expected_rows", load.expectedRows());
    }
    status.retries().forEach(report.putArray("retries")::add);
    report.set(
        "source", Optional.ofNullable(status.retention()).map(Reports::retention).orElse(null));
    report.setAll(list("targets", status.targets(), Reports::target));
    report.setAll(list("processes", status.processes(), Reports::process));
    return report;
  }

  static ObjectNode views(List<Status.View> views) {
    return list("views", views, Reports::view);
  }

  /** Of a deferred view that was not named, only the first fill has been waited for. */
  static ObjectNode awaited(List<Status.View> views, boolean named) {
    return list(
        "views",
        views,
        view -> {
          Group group = view.group();
          boolean follows = group != null && !group.timing().isDeferred();
          return view(view).put("waited_for", named || follows ? "commits" : "fill");
        });
  }

  static ObjectNode logs(List<LogStatus> logs) {
    return list("logs", logs, Reports::log);
  }

  static ObjectNode applied(ViewChanges.Applied applied, List<String> notices, boolean dryRun) {
    ObjectNode report = steps(applied.steps()).put("dry_run", dryRun);
    notices.forEach(report.putArray("notices")::add);
    applied.warnings().forEach(report.putArray("warnings")::add);
    return report;
  }

  static ObjectNode dropped(List<String> views, List<Step> steps) {
    ObjectNode report = object();
    views.stream().distinct().forEach(report.putArray("dropped")::add);
    return report.setAll(steps(steps));
  }

  static ObjectNode verdicts(List<Verdict.In> verdicts) {
    return list("views", verdicts, found -> verdict(found.verdict()).put("target", found.target()));
  }

  static ObjectNode tailed(String view, List<String> columns) {
    ObjectNode report = object().put("view", view);
    columns.forEach(report.putArray("columns")::add);
    return report;
  }

  static ObjectNode delta(List<String> columns, Tail.Delta delta) {
    ObjectNode report = object();
    ObjectNode row = report.putObject("row");
    for (int i = 0; i < columns.size(); i++) {
      row.put(columns.get(i), delta.values().get(i));
    }
    return report
        .put("multiplicity", delta.weight())
        .put("epoch", delta.epoch())
        .put("committed_at", delta.committedAt().toString());
  }

  static ObjectNode skipped(long deltas) {
    return object().put("skipped", deltas);
  }

  public static ObjectNode findings(List<Finding> findings) {
    return list("checks", findings, Reports::finding);
  }

  public static ObjectNode destroyed(Destruction.Result result) {
    ObjectNode report = object();
    result.removed().forEach(report.putArray("removed")::add);
    return report.setAll(list("faults", result.faults(), Reports::fault));
  }

  static ObjectNode view(Status.View view) {
    Group group = view.group();
    return object()
        .put("view", view.name().toString())
        .put("state", view.state().label())
        .put("refresh", group == null ? null : group.method().label())
        .put("timing", group == null ? null : group.timing().toString())
        .put("group", group == null ? null : group.name())
        .put("lag_ms", Optional.ofNullable(view.lag()).map(Duration::toMillis).orElse(null))
        .put("last_refresh", Objects.toString(view.lastRefresh(), null))
        .put("next_refresh", Objects.toString(view.nextRefresh(), null))
        .put("failures", view.failures())
        .put("error", view.error());
  }

  private static ObjectNode retention(Retention retention) {
    ObjectNode entry =
        object()
            .put("held_bytes", retention.heldBytes())
            .put("limit_bytes", retention.limitBytes());
    retention.warnings().forEach(entry.putArray("warnings")::add);
    return entry;
  }

  private static ObjectNode target(Status.OfTarget target) {
    ObjectNode entry = object().put("target", target.label()).setAll(views(target.views()));
    target.retries().forEach(entry.putArray("retries")::add);
    return entry;
  }

  private static ObjectNode process(Member member) {
    ObjectNode entry = object().put("process", member.name());
    member.roles().stream().map(Role::label).forEach(entry.putArray("roles")::add);
    member.active().stream().map(Role::label).forEach(entry.putArray("active")::add);
    return entry.put("tasks", member.tasks()).put("standby_tasks", member.standbyTasks());
  }

  private static ObjectNode log(LogStatus log) {
    LogStatus.Reader heldBy = log.heldBy();
    return object()
        .put("log", log.name())
        .put("topic", log.topic())
        .put("start_offset", log.startOffset())
        .put("end_offset", log.endOffset())
        .put("oldest", Objects.toString(log.oldest(), null))
        .put("newest", Objects.toString(log.newest(), null))
        .put("bytes", log.bytes())
        .put("held_by", heldBy == null ? null : heldBy.name())
        .setAll(
            list(
                "readers",
                log.readers(),
                reader ->
                    object()
                        .put("name", reader.name())
                        .put("offset", reader.offset())
                        .put("standing", reader.standing().label())));
  }

  private static ObjectNode steps(List<Step> steps) {
    return list(
        "steps",
        steps,
        step ->
            object()
                .put("action", step.action().label())
                .put("subject", step.subject())
                .put("detail", step.detail()));
  }

  private static ObjectNode verdict(Verdict verdict) {
    Optional<Difference> difference = Optional.ofNullable(verdict.difference());
    return object()
        .put("view", verdict.view().toString())
        .put("outcome", verdict.outcome().label())
        .put("bad", verdict.isBad())
        .put("rows", difference.map(Difference::rows).orElse(null))
        .put("missing", difference.map(Difference::missing).orElse(null))
        .put("extra", difference.map(Difference::extra).orElse(null))
        .put("note", verdict.note())
        .setAll(
            list(
                "samples", difference.map(Difference::samples).orElse(List.of()), Reports::sample));
  }

  private static ObjectNode sample(Difference.Sample sample) {
    ObjectNode entry =
        object()
            .put("side", sample.weight() < 0 ? "missing" : "extra")
            .put("count", Math.abs(sample.weight()));
    ArrayNode values = entry.putArray("values");
    sample.values().forEach(value -> values.add(value));
    return entry;
  }

  private static ObjectNode finding(Finding finding) {
    ObjectNode entry =
        object()
            .put("check", finding.subject())
            .put("outcome", finding.outcome().label())
            .put("detail", finding.detail());
    finding.warnings().forEach(entry.putArray("warnings")::add);
    finding.needs().forEach(entry.putArray("needs")::add);
    return entry.setAll(list("faults", finding.faults(), Reports::fault));
  }

  private static ObjectNode fault(FreshetException error) {
    return object()
        .put("code", error.code().name())
        .put("message", error.getMessage())
        .put("fix", error.fix());
  }

  static <T> ObjectNode list(String name, List<T> items, Function<T, ObjectNode> entry) {
    ObjectNode report = object();
    report.putArray(name).addAll(items.stream().map(entry).toList());
    return report;
  }

  static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }
}
