package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.console.ProgressBar;
import io.freshet.app.console.Terminal;
import io.freshet.app.http.ApiClient;
import io.freshet.app.http.Request;
import io.freshet.app.settings.Amounts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "status", description = "Shows how the views stand, and who holds the logs back.")
final class StatusCommand implements RemoteCommand {
  @Override
  public void run(Invocation invocation) throws InterruptedException {
    JsonNode report =
        new ApiClient(invocation.settings().http(), Duration.ZERO).call(Request.get("status"));
    invocation.report(report, () -> lines(report));
  }

  private static List<String> lines(JsonNode report) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "VIEW", "STATE", "LAG", "LAST REFRESH", "NEXT REFRESH", "METHOD", "GROUP", "TIMING"));
    List<String> notes = new ArrayList<>();
    for (JsonNode view : report.path("views")) {
      String name = view.path("view").asText();
      rows.add(
          List.of(
              name,
              view.path("state").asText(),
              view.hasNonNull("lag_ms") ? view.path("lag_ms").asText() + " ms" : "-",
              Wording.time(view.path("last_refresh")),
              Wording.time(view.path("next_refresh")),
              view.path("refresh").asText("-"),
              view.path("group").asText("-"),
              view.path("timing").asText("-")));
      if (view.hasNonNull("error")) {
        notes.add(name + " has failed: " + view.path("error").asText());
      }
      long failures = view.path("failures").asLong();
      if (failures > 0) {
        notes.add(
            "The refresh of "
                + name
                + " has had "
                + Wording.count(failures, "failure")
                + " in a row.");
      }
    }
    JsonNode load = report.path("load");
    if (load.isObject()) {
      notes.add(
          ProgressBar.render(load.path("rows").asLong(), load.path("expected_rows").asLong()));
    }
    report.path("retries").forEach(retry -> notes.add("Retrying: " + retry.asText()));
    JsonNode source = report.path("source");
    if (source.hasNonNull("held_bytes")) {
      notes.add(
          "The source holds "
              + Amounts.spellBytes(source.path("held_bytes").asLong())
              + " of its log for this pipeline"
              + (source.hasNonNull("limit_bytes")
                  ? ", of at most " + Amounts.spellBytes(source.path("limit_bytes").asLong()) + "."
                  : "."));
    }
    source.path("warnings").forEach(warning -> notes.add("warning: " + warning.asText()));
    return Stream.of(
            Terminal.table(rows),
            notes,
            targets(report.path("targets")),
            processes(report.path("processes")),
            List.of(""),
            LogTable.lines(report.path("logs")))
        .flatMap(List::stream)
        .toList();
  }

  private static List<String> targets(JsonNode targets) {
    return tableOfSeveral(
        targets,
        List.of("TARGET", "LIVE", "LAG", "RETRYING"),
        target -> {
          List<JsonNode> views = Wording.items(target.path("views"));
          return List.of(
              target.path("target").asText(),
              views.stream().filter(view -> view.path("state").asText().equals("live")).count()
                  + " of "
                  + views.size(),
              views.stream()
                  .filter(view -> view.hasNonNull("lag_ms"))
                  .map(view -> view.path("lag_ms").asLong())
                  .max(Long::compare)
                  .map(lag -> lag + " ms")
                  .orElse("-"),
              target.path("retries").isEmpty() ? "no" : "yes");
        });
  }

  private static List<String> processes(JsonNode processes) {
    return tableOfSeveral(
        processes,
        List.of("PROCESS", "ROLES", "ACTIVE", "TASKS", "STANDBY TASKS"),
        process ->
            List.of(
                process.path("process").asText(),
                String.join(",", Wording.texts(process.path("roles"))),
                process.path("active").isEmpty()
                    ? "-"
                    : String.join(",", Wording.texts(process.path("active"))),
                process.path("tasks").asText(),
                process.path("standby_tasks").asText()));
  }

  private static List<String> tableOfSeveral(
      JsonNode items, List<String> headings, Function<JsonNode, List<String>> row) {
    List<List<String>> rows =
        Stream.concat(Stream.of(headings), Wording.items(items).stream().map(row)).toList();
    return items.size() < 2
        ? List.of()
        : Stream.concat(Stream.of(""), Terminal.table(rows).stream()).toList();
  }
}
