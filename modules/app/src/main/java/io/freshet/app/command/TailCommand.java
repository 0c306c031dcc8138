package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.console.Terminal;
import io.freshet.app.http.ApiClient;
import io.freshet.app.http.Request;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "tail", description = "Prints a fast view's deltas as they come, until Ctrl-C.")
final class TailCommand implements RemoteCommand {
  private static final Logger LOG = LoggerFactory.getLogger(TailCommand.class);

  @Parameters(arity = "1", paramLabel = "VIEW", description = "The view.")
  private String view = "";

  private boolean following;

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    ApiClient api = invocation.api();
    Request request = Request.get("tail").with("view", List.of(view));
    try {
      invocation.shutdown().gracefully(() -> api.follow(request, line -> print(line, invocation)));
    } catch (FreshetException fault) {
      if (!following || fault.code() != ErrorCode.PIPELINE_UNREACHABLE) {
        throw fault;
      }
      throw new FreshetException(
          fault.code(),
          fault.getMessage(),
          "The pipeline has stopped, or this output was not read for 30 s. A new tail misses the deltas in between; KEEP DELTAS keeps them all.",
          fault);
    }
  }

  /** Returns false at a signal, and when what reads the output has ended. */
  private boolean print(@Nullable JsonNode line, Invocation invocation)
      throws InterruptedException {
    PrintWriter out = invocation.terminal().out();
    if (line != null && line.has("columns")) {
      following = true;
      LOG.info("Following the deltas of {} {}.", view, Wording.row(line.path("columns")));
    } else if (line != null) {
      out.println(
          invocation.json()
              ? Terminal.inertJson(line.toString())
              : String.format(
                  Locale.ROOT,
                  "%s  %+d  %s",
                  line.path("committed_at").asText(),
                  line.path("multiplicity").asLong(),
                  Wording.row(line.path("row"))));
    }
    return !out.checkError() && !invocation.shutdown().await(Duration.ZERO);
  }
}
