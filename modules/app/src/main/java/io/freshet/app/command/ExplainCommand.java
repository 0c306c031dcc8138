package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.freshet.app.settings.Setting;
import io.freshet.app.settings.Settings;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.Source;
import io.freshet.pipeline.views.ViewsText;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.explain.PlanText;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.plan.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description =
        "Says for each view whether it is fast, why not, when it is refreshed, its plan and its state. Changes nothing.")
final class ExplainCommand implements Subcommand {
  private static final Logger LOG = LoggerFactory.getLogger(ExplainCommand.class);
  private static final List<String> SECTIONS =
      List.of("reasons", "warnings", "watched", "columns", "plan", "state");

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "The views file.")
  private @Nullable Path file;

  @Option(names = "--query", paramLabel = "SQL", description = "One query, in place of a file.")
  private @Nullable String query;

  @Option(
      names = "--view",
      paramLabel = "NAME",
      description = "Explain only this view of the file.")
  private @Nullable String only;

  @Override
  public List<Setting> settings() {
    return List.of(Setting.SOURCE);
  }

  @Override
  public void run(Invocation invocation) {
    ViewsFile views = viewsFile(invocation.settings());
    views.notices().forEach(notice -> LOG.info("{}", notice));
    ObjectNode report = JsonNodeFactory.instance.objectNode();
    ArrayNode entries = report.putArray("views");
    try (Source source = invocation.openSource()) {
      chosen(new Planner(source.catalog()).explain(views))
          .forEach(view -> describe(view, entries.addObject()));
    }
    invocation.report(report, () -> lines(entries));
  }

  private ViewsFile viewsFile(Settings settings) {
    if (file != null && query == null) {
      return ViewsText.read(file).parse(settings.dialect());
    }
    if (query != null && file == null) {
      return ViewsFile.ofQuery(query, settings.dialect());
    }
    throw new FreshetException(
        ErrorCode.BAD_USAGE,
        "explain takes either a views file or --query",
        "Run `freshet explain views.sql`, or `freshet explain --query 'SELECT ...'`.");
  }

  private List<PlannedView> chosen(List<PlannedView> views) {
    List<String> names = views.stream().map(view -> view.table().name().toString()).toList();
    if (only == null) {
      return views;
    }
    if (!names.contains(only)) {
      throw new FreshetException(
          ErrorCode.UNKNOWN_VIEW,
          "the file has no view named " + only,
          "Name one of these: " + String.join(", ", names) + ".");
    }
    return List.of(views.get(names.indexOf(only)));
  }

  private static void describe(PlannedView view, ObjectNode entry) {
    Program program = view.program();
    entry
        .put("view", view.table().name().toString())
        .put("refresh", program == null ? "complete" : "fast")
        .put("timing", view.group().timing().toString())
        .put("group", view.group().name())
        .put("refused", view.error());
    ArrayNode watched = entry.putArray("watched");
    view.watched().forEach(table -> watched.add(table.name().toString()));
    view.warnings().forEach(entry.putArray("warnings")::add);
    ArrayNode reasons = entry.putArray("reasons");
    view.reasons().forEach(reason -> reasons.add(reason.toString()));
    ArrayNode columns = entry.putArray("columns");
    view.table()
        .columns()
        .forEach(column -> columns.add(column.name() + " " + column.type().sql()));
    ArrayNode plan = entry.putArray("plan");
    ArrayNode state = entry.putArray("state");
    if (program != null) {
      PlanText.plan(program.plan()).forEach(plan::add);
      PlanText.state(program.plan()).forEach(state::add);
    }
  }

  private static List<String> lines(ArrayNode entries) {
    List<String> lines = new ArrayList<>();
    for (JsonNode entry : entries) {
      if (!lines.isEmpty()) {
        lines.add("");
      }
      lines.add(
          entry.path("view").asText()
              + ": "
              + entry.path("refresh").asText()
              + (entry.path("reasons").isEmpty() ? "" : " (not fast)"));
      if (entry.hasNonNull("refused")) {
        // Its further lines are the reasons.
        String refusal = entry.path("refused").asText().replaceFirst("(?s):\\n  line .*", "");
        lines.add("  note: `freshet run` would refuse it: " + refusal);
      }
      lines.add("  timing: " + entry.path("timing").asText());
      lines.add("  group: " + entry.path("group").asText());
      for (String section : SECTIONS) {
        if (!entry.path(section).isEmpty()) {
          lines.add("  " + section + ":");
          entry.path(section).forEach(line -> lines.add("    " + line.asText()));
        }
      }
    }
    return lines;
  }
}
