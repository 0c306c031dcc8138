package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.http.Request;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "refresh", description = "Refreshes views now, and returns when that is visible.")
final class RefreshCommand implements RemoteCommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "VIEW|GROUP",
      description = "What to refresh. A view is refreshed with the rest of its group.")
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--complete",
      description = "Compute fast views too from the source's tables again.")
  private boolean complete;

  @Option(
      names = "--no-atomic",
      description = "Truncate and load a complete view's table, which makes its readers wait.")
  private boolean noAtomic;

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    JsonNode report =
        invocation
            .api()
            .call(
                Request.post("refresh")
                    .with("name", names)
                    .with("complete", complete)
                    .with("no_atomic", noAtomic));
    invocation.report(
        report,
        () -> List.of("Refreshed " + Wording.names(Wording.items(report.path("views"))) + "."));
  }
}
