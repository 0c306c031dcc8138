package io.freshet.app.command;

import io.freshet.app.console.Logging;
import io.freshet.app.console.Shutdown;
import io.freshet.app.http.ApiServer;
import io.freshet.app.settings.HttpAddress;
import io.freshet.pipeline.DataDirectory;
import io.freshet.pipeline.Parts;
import io.freshet.pipeline.Pipeline;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.status.Monitor;
import io.freshet.sql.file.ViewsFile;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A pipeline with its data directory and its API. */
record Running(Monitor monitor, int port) {
  private static final Logger LOG = LoggerFactory.getLogger(Running.class);
  private static final Duration FOR_EVER = Duration.ofDays(365);

  /** Starts them, and leaves it to the parts to stop them. */
  static Running start(
      PipelineSettings settings,
      HttpAddress http,
      ViewsFile views,
      Shutdown shutdown,
      Parts parts) {
    DataDirectory directory = parts.add(DataDirectory.open(settings.dataDirectory()));
    Logging.toFile(directory.logFile());
    ApiServer api = parts.add(new ApiServer(http));
    views.notices().forEach(notice -> LOG.info("{}", notice));
    Monitor monitor =
        parts.add(Pipeline.start(settings, views, directory, shutdown::fail)).monitor();
    api.serve(monitor);
    return new Running(monitor, api.port());
  }

  /** Asks for a stop once every view shows all that the source has committed by now. */
  void stopWhenCaughtUp(Shutdown shutdown) {
    Thread waiter =
        new Thread(
            () -> {
              try {
                monitor.await(List.of(), FOR_EVER);
                shutdown.request();
              } catch (InterruptedException | RuntimeException fault) {
                shutdown.fail(fault);
              }
            },
            "freshet-once");
    waiter.setDaemon(true);
    waiter.start();
  }
}
