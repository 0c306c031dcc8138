package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.http.ApiClient;
import io.freshet.app.settings.Amounts;
import io.freshet.app.settings.Setting;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "wait",
    description = "Returns once the views show all that the source has committed by now.")
final class WaitCommand implements Subcommand {
  @Parameters(paramLabel = "VIEW", description = "The views to wait for. Default: all.")
  private List<String> views = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Such as 500ms, 90s, 5m or 1h. Default: 60s.")
  private String timeout = "60s";

  @Override
  public List<Setting> settings() {
    return List.of(Setting.HTTP, Setting.HTTP_TOKEN);
  }

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    JsonNode report = new ApiClient(invocation.settings().http()).await(views, timeout());
    int count = report.path("views").size();
    invocation.report(
        report, () -> List.of(count + (count == 1 ? " view is" : " views are") + " up to date."));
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
