package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.http.Request;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "drop",
    description = "Removes views, their state, and the capture of tables that nothing else reads.")
final class DropCommand implements RemoteCommand {
  @Parameters(arity = "1..*", paramLabel = "VIEW", description = "The views, kept or orphaned.")
  private List<String> views = new ArrayList<>();

  @Option(names = "--preserve-table", description = "Leave their tables, as your own.")
  private boolean preserveTable;

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    JsonNode report =
        invocation
            .api()
            .call(Request.post("drop").with("view", views).with("preserve_table", preserveTable));
    invocation.report(report, () -> lines(report));
  }

  private List<String> lines(JsonNode report) {
    List<String> lines = new ArrayList<>(Wording.steps(report));
    lines.add("Dropped " + String.join(", ", Wording.texts(report.path("dropped"))) + ".");
    lines.add(
        preserveTable
            ? "Each table stays. Take each view out of the views file too, or the next start tries to create it again."
            : "Take each out of the views file too, or the next start creates it again.");
    return lines;
  }
}
