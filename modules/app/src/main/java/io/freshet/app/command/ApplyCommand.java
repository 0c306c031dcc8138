package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.http.Request;
import io.freshet.sql.file.ViewsFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "apply", description = "Adds and changes views in the running pipeline.")
final class ApplyCommand implements RemoteCommand {
  @Parameters(
      arity = "1",
      paramLabel = "FILE",
      description = "The whole views file. A view that it lacks becomes orphaned.")
  private Path file = Path.of("");

  @Option(names = "--dry-run", description = "Print the steps, and change nothing.")
  private boolean dryRun;

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    Request request =
        Request.post("apply")
            .with("file", List.of(file.toString()))
            .with("dry_run", dryRun)
            .withBody(ViewsFile.readText(file));
    JsonNode report = invocation.api().call(request);
    invocation.report(report, () -> lines(report));
  }

  private List<String> lines(JsonNode report) {
    List<String> lines = new ArrayList<>(Wording.steps(report));
    report.path("notices").forEach(notice -> lines.add("notice: " + notice.asText()));
    report.path("warnings").forEach(warning -> lines.add("warning: " + warning.asText()));
    lines.add(
        dryRun
            ? "Nothing is changed, since this was a dry run."
            : "Applied. The next `freshet run` applies the file that it is given, so give it this one.");
    return lines;
  }
}
