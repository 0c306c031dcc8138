package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.http.Request;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rebuild",
    description = "Recomputes views from Kafka, and switches over atomically.")
final class RebuildCommand implements RemoteCommand {
  @Parameters(arity = "1..*", paramLabel = "VIEW", description = "The views to rebuild.")
  private List<String> views = new ArrayList<>();

  @Option(names = "--from-source", description = "Load their tables from the source again first.")
  private boolean fromSource;

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    JsonNode report =
        invocation
            .api()
            .call(Request.post("rebuild").with("view", views).with("from_source", fromSource));
    invocation.report(
        report,
        () -> List.of("Rebuilt " + Wording.names(Wording.items(report.path("views"))) + "."));
  }
}
