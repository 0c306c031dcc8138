package io.freshet.app.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.freshet.app.console.Terminal;
import io.freshet.app.settings.Setting;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.Source;
import io.freshet.sql.importing.ImportedView;
import io.freshet.sql.importing.Importer;
import io.freshet.sql.token.Limits;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "import",
    description = "Prints the source's own materialized views as a views file. Changes nothing.")
final class ImportCommand implements Subcommand {
  private static final Logger LOG = LoggerFactory.getLogger(ImportCommand.class);

  @Option(
      names = "--schema",
      paramLabel = "NAME",
      description = "Put the views and their indexes in this schema, beside the source's own.")
  private @Nullable String schema;

  @Override
  public List<Setting> settings() {
    return List.of(Setting.SOURCE);
  }

  @Override
  public void run(Invocation invocation) {
    checkSchema();
    Importer.Outcome outcome;
    try (Source source = invocation.openSource()) {
      outcome = new Importer(source.catalog(), schema).importAll();
    }
    Terminal terminal = invocation.terminal();
    String file = ImportedView.file(outcome.views());
    if (invocation.json()) {
      terminal.out().println(report(outcome).toPrettyString());
    } else {
      // A literal may hold any character, and a file must get it unchanged.
      terminal.out().print(terminal.interactive() ? Terminal.inert(file) : file);
      terminal.out().flush();
    }
    advise(outcome);
  }

  private void checkSchema() {
    if (schema != null
        && (schema.isBlank()
            || schema.getBytes(UTF_8).length > Limits.NAME_BYTES
            || schema.startsWith("_freshet")
            || schema.startsWith("pg_"))) {
      throw new FreshetException(
          ErrorCode.BAD_USAGE,
          "--schema cannot name the views' schema",
          "Give a name of up to 63 bytes that starts with neither _freshet nor pg_.");
    }
  }

  private static ObjectNode report(Importer.Outcome outcome) {
    ObjectNode report = JsonNodeFactory.instance.objectNode();
    ArrayNode views = report.putArray("views");
    for (ImportedView view : outcome.views()) {
      ObjectNode entry =
          views
              .addObject()
              .put("view", view.name().toString())
              .put("refresh", view.reasons().isEmpty() ? "fast" : "complete");
      view.reasons().forEach(entry.putArray("reasons")::add);
      entry.put("sql", view.sql());
    }
    ArrayNode leftOut = report.putArray("left_out");
    outcome
        .leftOut()
        .forEach(
            (name, why) -> leftOut.addObject().put("view", name.toString()).put("reason", why));
    return report;
  }

  private void advise(Importer.Outcome outcome) {
    outcome.leftOut().forEach((name, why) -> LOG.warn("{} is left out: {}", name, why));
    List<String> slow =
        outcome.views().stream()
            .filter(view -> !view.reasons().isEmpty())
            .map(view -> view.name().toString())
            .toList();
    if (!slow.isEmpty()) {
      LOG.warn(
          "Not fast, and so written REFRESH ON DEMAND: {}. They change only on `freshet refresh`"
              + " unless you give them another timing. The file's comments say why.",
          String.join(", ", slow));
    }
    if (outcome.views().isEmpty() && outcome.leftOut().isEmpty()) {
      LOG.info("The source has no materialized views.");
    } else if (schema == null) {
      LOG.info("These names are taken in the source: run with --target, or import with --schema.");
    }
  }
}
