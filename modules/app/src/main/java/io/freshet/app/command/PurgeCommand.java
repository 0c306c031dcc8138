package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.http.Request;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "purge", description = "Trims the logs to their slowest reader.")
final class PurgeCommand implements RemoteCommand {
  @Option(
      names = "--release",
      paramLabel = "NAME",
      description =
          "First let go of this target or group, as status names it. Its views are filled again when it next reads.")
  private @Nullable String release;

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    JsonNode report =
        invocation
            .api()
            .call(Request.post("purge").with("release", Stream.ofNullable(release).toList()));
    invocation.report(report, () -> LogTable.lines(report.path("logs")));
  }
}
