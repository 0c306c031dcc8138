package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.console.Shutdown;
import io.freshet.app.console.Terminal;
import io.freshet.app.http.ApiClient;
import io.freshet.app.settings.Settings;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.Source;
import java.util.List;
import java.util.function.Supplier;

/** What a command is run with. */
record Invocation(Settings settings, Terminal terminal, Shutdown shutdown, boolean json) {
  /** Connects to the source, and changes nothing there. */
  Source openSource() {
    DatabaseUrl url = settings.source();
    return Connector.serving(url).openSource(url, settings.name());
  }

  /** The running pipeline's API. */
  ApiClient api() {
    return new ApiClient(settings.http(), ApiClient.LISTEN_PATIENCE);
  }

  /** Prints a report as JSON if that was asked for, and else as the lines. */
  void report(JsonNode report, Supplier<List<String>> lines) {
    if (json) {
      terminal.out().println(Terminal.inertJson(report.toPrettyString()));
    } else {
      lines.get().forEach(line -> terminal.out().println(Terminal.inert(line)));
    }
  }
}
