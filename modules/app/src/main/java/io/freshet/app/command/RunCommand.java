package io.freshet.app.command;

import io.freshet.app.console.ProgressBar;
import io.freshet.app.console.Shutdown;
import io.freshet.app.settings.HttpAddress;
import io.freshet.app.settings.Setting;
import io.freshet.pipeline.Parts;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.sql.file.ViewsFile;
import java.nio.file.Path;
import java.time.Duration;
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

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "The views file. Default: views.sql.")
  private Path file = Path.of("views.sql");

  @Option(names = "--once", description = "Catch up with the source, then exit.")
  private boolean once;

  @Override
  public List<Setting> settings() {
    return List.of(Setting.values());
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
    Shutdown shutdown = invocation.shutdown();
    shutdown.beGraceful();
    try (Parts parts = new Parts()) {
      Running running = Running.start(settings, http, views, shutdown, parts);
      LOG.info(
          "Keeping the views of {} fresh in {}. The API is at {}:{}.",
          file,
          settings.target(),
          http.host(),
          running.port());
      if (once) {
        running.stopWhenCaughtUp(shutdown);
      }
      ProgressBar bar = new ProgressBar(invocation.terminal());
      while (!shutdown.await(REDRAW)) {
        bar.show(running.monitor().status().load());
      }
      LOG.info("Stopping.");
    }
  }
}
