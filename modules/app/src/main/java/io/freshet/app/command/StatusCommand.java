package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.console.ProgressBar;
import io.freshet.app.console.Terminal;
import io.freshet.app.http.ApiClient;
import io.freshet.app.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "status", description = "Shows each view's state, lag, last refresh and error.")
final class StatusCommand implements Subcommand {
  @Override
  public List<Setting> settings() {
    return List.of(Setting.HTTP, Setting.HTTP_TOKEN);
  }

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    JsonNode report = new ApiClient(invocation.settings().http()).status();
    invocation.report(report, () -> lines(report));
  }

  private static List<String> lines(JsonNode report) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("VIEW", "STATE", "LAG", "LAST REFRESH"));
    List<String> notes = new ArrayList<>();
    for (JsonNode view : report.path("views")) {
      String name = view.path("view").asText();
      rows.add(
          List.of(
              name,
              view.path("state").asText(),
              view.hasNonNull("lag_ms") ? view.path("lag_ms").asText() + " ms" : "-",
              view.path("last_refresh").asText("-").replaceFirst("\\.\\d+", "")));
      if (view.hasNonNull("error")) {
        notes.add(name + " has failed: " + view.path("error").asText());
      }
    }
    JsonNode load = report.path("load");
    if (load.isObject()) {
      notes.add(
          ProgressBar.render(load.path("rows").asLong(), load.path("expected_rows").asLong()));
    }
    report.path("retries").forEach(retry -> notes.add("Retrying: " + retry.asText()));
    return Stream.concat(Terminal.table(rows).stream(), notes.stream()).toList();
  }
}
