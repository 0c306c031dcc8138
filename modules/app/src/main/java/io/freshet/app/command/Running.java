package io.freshet.app.command;

import io.freshet.app.console.Logging;
import io.freshet.app.console.Shutdown;
import io.freshet.app.http.ApiServer;
import io.freshet.app.http.Identity;
import io.freshet.app.metrics.Metrics;
import io.freshet.app.settings.HttpAddress;
import io.freshet.pipeline.Cancellation;
import io.freshet.pipeline.DataDirectory;
import io.freshet.pipeline.Parts;
import io.freshet.pipeline.Pipeline;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.roles.Lead;
import io.freshet.pipeline.views.ViewsText;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/** A pipeline with its data directory and its API. */
record Running(Pipeline pipeline, int port) {

  /** Starts them, and leaves it to the parts to stop them. */
  static Running start(
      PipelineSettings settings,
      HttpAddress http,
      ViewsText views,
      Shutdown shutdown,
      Parts parts) {
    DataDirectory directory = parts.add(DataDirectory.open(settings.dataDirectory()));
    parts.add(Logging.toFile(directory.logFile()));
    LongAdder warnings = new LongAdder();
    parts.add(Logging.countWarnings(warnings));
    ApiServer api = parts.add(new ApiServer(http, Identity.of(settings), new Metrics(warnings)));

    Cancellation cancellation = new Cancellation();
    shutdown.onRequest(cancellation::cancel);
    Pipeline pipeline =
        parts.add(Pipeline.start(settings, views, directory, shutdown::fail, cancellation));
    parts.add(api.serve(pipeline));
    return new Running(pipeline, api.port());
  }

  /** Empty while this process does not have the capture role. */
  Optional<Lead> lead() {
    return pipeline.lead();
  }
}
