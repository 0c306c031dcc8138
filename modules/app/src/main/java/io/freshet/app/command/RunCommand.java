package io.freshet.app.command;

import io.freshet.app.console.ProgressBar;
import io.freshet.app.console.Shutdown;
import io.freshet.app.settings.HttpAddress;
import io.freshet.app.settings.Setting;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.Parts;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.roles.Lead;
import io.freshet.pipeline.status.Status;
import io.freshet.pipeline.views.ViewsText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Keeps the views of a file fresh, until SIGTERM or Ctrl-C.")
final class RunCommand implements Subcommand {
  private static final Logger LOG = LoggerFactory.getLogger(RunCommand.class);

  /** A process that has died keeps its role for a few seconds. */
  private static final Duration ROLE_PATIENCE = Duration.ofSeconds(30);

  private static final Duration REDRAW = Duration.ofMillis(250);
  private static final Duration LOOK_FOR_LOAD = Duration.ofSeconds(1);

  static final Path USUAL_FILE = Path.of("views.sql");
  static final List<Setting> SETTINGS = List.of(Setting.values());

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "The views file. Default: views.sql, which --replicate can do without.")
  private @Nullable Path file;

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
    if (once && !settings.roles().contains(Role.CAPTURE)) {
      throw new FreshetException(
          ErrorCode.BAD_USAGE,
          "--once needs the role capture",
          "Leave --role out, or call `freshet wait` on the running pipeline.");
    }
    ViewsText views = read(settings);
    views
        .parse(invocation.settings().dialect())
        .notices()
        .forEach(notice -> LOG.info("{}", notice));
    invocation.shutdown().gracefully(() -> keepFresh(settings, http, views, invocation));
    if (once && !caughtUp) {
      throw new FreshetException(
          ErrorCode.STOPPED,
          "stopped before the views had caught up",
          "Run it again. It goes on from its last commit.");
    }
  }

  /** Only capture needs the views. */
  private ViewsText read(PipelineSettings settings) {
    boolean dispensable =
        file == null && !settings.replicated().isEmpty() && !Files.exists(USUAL_FILE);
    return dispensable || !settings.roles().contains(Role.CAPTURE)
        ? ViewsText.NONE
        : ViewsText.read(Objects.requireNonNullElse(file, USUAL_FILE));
  }

  private void keepFresh(
      PipelineSettings settings, HttpAddress http, ViewsText views, Invocation invocation)
      throws InterruptedException {
    Shutdown shutdown = invocation.shutdown();
    try (Parts parts = new Parts()) {
      LOG.info("Starting, with the source {}.", settings.source());
      Running running = Running.start(settings, http, views, shutdown, parts);
      LOG.info(
          "Keeping the views fresh in {}. The API is at {}:{}. So is the dashboard.",
          settings.targets().stream().map(String::valueOf).collect(Collectors.joining(" and ")),
          http.host(),
          running.port());
      if (once) {
        stopWhenCaughtUp(running, shutdown);
      }
      ProgressBar bar = new ProgressBar(invocation.terminal());
      Status.Load load = null;
      while (!shutdown.await(load == null ? LOOK_FOR_LOAD : REDRAW)) {
        load = running.lead().map(lead -> lead.monitor().status().load()).orElse(null);
        bar.show(load);
      }
      bar.show(null);
      LOG.info(caughtUp ? "The views have caught up. Stopping." : "Stopping.");
    }
  }

  /** Asks for a stop once every view shows all that the source has committed by now. */
  private void stopWhenCaughtUp(Running running, Shutdown shutdown) {
    Thread waiter =
        new Thread(
            () -> {
              try {
                awaitLead(running).refreshes().refreshAll();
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

  private static Lead awaitLead(Running running) throws InterruptedException {
    for (long began = System.nanoTime();
        System.nanoTime() - began < ROLE_PATIENCE.toNanos();
        Thread.sleep(REDRAW.toMillis())) {
      Optional<Lead> lead = running.lead();
      if (lead.isPresent()) {
        return lead.get();
      }
    }
    throw new FreshetException(
        ErrorCode.FENCED,
        "another process is running this pipeline",
        "Call `freshet wait` and `freshet refresh` on that one.");
  }
}
