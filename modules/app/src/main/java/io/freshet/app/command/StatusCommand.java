package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.console.ProgressBar;
import io.freshet.app.console.Terminal;
import io.freshet.app.http.ApiClient;
import io.freshet.app.http.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
    return Stream.of(Terminal.table(rows), notes, List.of(""), LogTable.lines(report.path("logs")))
        .flatMap(List::stream)
        .toList();
  }
}
