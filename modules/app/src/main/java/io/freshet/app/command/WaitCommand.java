package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.http.ApiClient;
import io.freshet.app.http.Request;
import io.freshet.app.settings.Amounts;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "wait",
    description = "Returns once the views show all that the source has committed by now.")
final class WaitCommand implements RemoteCommand {
  @Parameters(
      paramLabel = "VIEW",
      description = "The views to wait for. Default: all, but a deferred view need only be filled.")
  private List<String> views = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Such as 500ms, 90s, 5m or 1h. Default: 60s.")
  private String timeout = "60s";

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    Duration time = timeout();
    JsonNode report =
        new ApiClient(
                invocation.settings().http(),
                Collections.min(List.of(time, ApiClient.LISTEN_PATIENCE)))
            .call(
                Request.post("wait")
                    .with("view", views)
                    .with("timeout_ms", List.of(String.valueOf(time.toMillis()))));
    invocation.report(report, () -> lines(Wording.items(report.path("views"))));
  }

  private static List<String> lines(List<JsonNode> views) {
    List<JsonNode> onlyFilled =
        views.stream().filter(view -> view.path("waited_for").asText().equals("fill")).toList();
    int count = views.size() - onlyFilled.size();
    List<String> lines = new ArrayList<>();
    if (count > 0 || onlyFilled.isEmpty()) {
      lines.add(Wording.count(count, "view") + (count == 1 ? " is" : " are") + " up to date.");
    }
    if (!onlyFilled.isEmpty()) {
      lines.add("Filled, but deferred, and so perhaps behind: " + Wording.names(onlyFilled) + ".");
    }
    return lines;
  }

  private Duration timeout() {
    return Amounts.time(timeout)
        .orElseThrow(
            () ->
                new FreshetException(
                    ErrorCode.BAD_USAGE,
                    "--timeout " + timeout + " is not a time",
                    "Give one such as 500ms, 90s, 5m or 1h."));
  }
}
