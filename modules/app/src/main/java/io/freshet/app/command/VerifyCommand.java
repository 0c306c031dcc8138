package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.http.Request;
import io.freshet.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description = "Compares views with the source at one commit, and lists the rows that differ.")
final class VerifyCommand implements RemoteCommand {
  @Parameters(paramLabel = "VIEW", description = "The views to verify. Default: all.")
  private List<String> views = new ArrayList<>();

  @Option(names = "--repair", description = "Rebuild those that differ, and verify them again.")
  private boolean repair;

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    JsonNode report =
        invocation.api().call(Request.post("verify").with("view", views).with("repair", repair));
    List<JsonNode> verdicts = Wording.items(report.path("views"));
    boolean several =
        verdicts.stream().map(verdict -> verdict.path("target")).distinct().count() > 1;
    invocation.report(
        report,
        () -> verdicts.stream().flatMap(verdict -> lines(verdict, several).stream()).toList());
    List<JsonNode> bad =
        verdicts.stream().filter(verdict -> verdict.path("bad").asBoolean()).toList();
    if (!bad.isEmpty()) {
      throw new ReportedFailure(
          ErrorCode.VIEW_DIFFERS,
          "these views differ from the source, or have failed: " + Wording.names(bad),
          repair
              ? "A rebuild has not helped. Look for a trigger or another writer on the table, and see `freshet status`."
              : "Run `freshet verify --repair`. For one that has failed, mend the cause that it names.");
    }
  }

  private static List<String> lines(JsonNode verdict, boolean withTarget) {
    long missing = verdict.path("missing").asLong();
    long extra = verdict.path("extra").asLong();
    String head =
        verdict.path("view").asText()
            + (withTarget ? " in " + verdict.path("target").asText() : "")
            + ": "
            + verdict.path("outcome").asText();
    if (missing + extra > 0) {
      head += ", with %d missing and %d extra".formatted(missing, extra);
    }
    if (verdict.hasNonNull("rows")) {
      head += "; the source has " + Wording.count(verdict.path("rows").asLong(), "row");
    }
    List<String> lines = new ArrayList<>(List.of(head));
    if (verdict.hasNonNull("note")) {
      lines.add("  " + verdict.path("note").asText());
    }
    long unlisted = missing + extra;
    for (JsonNode sample : verdict.path("samples")) {
      long count = sample.path("count").asLong();
      unlisted -= count;
      lines.add(
          "  %-7s  %s%s"
              .formatted(
                  sample.path("side").asText(),
                  Wording.row(sample.path("values")),
                  count == 1 ? "" : ", " + count + " times"));
    }
    if (unlisted > 0) {
      lines.add("  and " + unlisted + " more");
    }
    return lines;
  }
}
