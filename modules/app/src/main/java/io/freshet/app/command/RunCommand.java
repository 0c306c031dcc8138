package io.freshet.app.command;

import io.freshet.app.console.ProgressBar;
import io.freshet.app.console.Shutdown;
import io.freshet.app.settings.HttpAddress;
import io.freshet.app.settings.Setting;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.Parts;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.lifecycle.Refreshes;
import io.freshet.sql.file.ViewsFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Keeps the views of a file fresh, until SIGTERM or Ctrl-C.")
final class RunCommand implements Subcommand {
  private static final Logger LOG = LoggerFactory.getLogger(RunCommand.class);
  private static final Duration REDRAW = Duration.ofMillis(250);

  static final Path USUAL_FILE = Path.of("views.sql");
  static final List<Setting> SETTINGS =
      List.copyOf(EnumSet.complementOf(EnumSet.of(Setting.ROLE, Setting.REPLICATE)));

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "The views file. Default: views.sql.")
  private Path file = USUAL_FILE;

  @Option(names = "--once", description = "Catch up with the source, refresh every view, and exit.")
  private boolean once;

  private volatile boolean caughtUp;

  @Override
  public List<Setting> settings() {
    return SETTINGS;
  }

  @Override
  public boolean reports() {
    return false;
  }

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    PipelineSettings settings = invocation.settings().pipeline();
    HttpAddress http = invocation.settings().http();
    ViewsFile views = ViewsFile.read(file);
    invocation.shutdown().gracefully(() -> keepFresh(settings, http, views, invocation));
    if (once && !caughtUp) {
      throw new FreshetException(
          ErrorCode.STOPPED,
          "stopped before the views had caught up",
          "Run it again. It goes on from its last commit.");
    }
  }

  private void keepFresh(
      PipelineSettings settings, HttpAddress http, ViewsFile views, Invocation invocation)
      throws InterruptedException {
    Shutdown shutdown = invocation.shutdown();
    try (Parts parts = new Parts()) {
      LOG.info("Starting, with the source {}.", settings.source());
      Running running = Running.start(settings, http, views, shutdown, parts);
      LOG.info(
          "Keeping the views of {} fresh in {}. The API is at {}:{}.",
          file,
          settings.target(),
          http.host(),
          running.port());
      if (once) {
        stopWhenCaughtUp(running.refreshes(), shutdown);
      }
      ProgressBar bar = new ProgressBar(invocation.terminal());
      while (!shutdown.await(REDRAW)) {
        bar.show(running.monitor().status().load());
      }
      bar.show(null);
      LOG.info(caughtUp ? "The views have caught up. Stopping." : "Stopping.");
    }
  }

  /** Asks for a stop once every view shows all that the source has committed by now. */
  private void stopWhenCaughtUp(Refreshes refreshes, Shutdown shutdown) {
    Thread waiter =
        new Thread(
            () -> {
              try {
                refreshes.refreshAll();
                caughtUp = true;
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
