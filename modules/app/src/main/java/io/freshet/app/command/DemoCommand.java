package io.freshet.app.command;

import io.freshet.app.console.ProgressBar;
import io.freshet.app.console.Shutdown;
import io.freshet.app.demo.Board;
import io.freshet.app.demo.Shop;
import io.freshet.app.demo.Traffic;
import io.freshet.app.settings.HttpAddress;
import io.freshet.app.settings.Setting;
import io.freshet.app.settings.Settings;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewState;
import io.freshet.pipeline.Parts;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.status.Monitor;
import io.freshet.pipeline.status.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description =
        "Starts PostgreSQL, Kafka and a shop with traffic, and shows its views moving. Leaves nothing behind.")
final class DemoCommand implements Subcommand {
  private static final Logger LOG = LoggerFactory.getLogger(DemoCommand.class);
  private static final Duration REDRAW = Duration.ofMillis(250);
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description =
          "End after this much traffic, and check the views against the source. Default: run until Ctrl-C.")
  private @Nullable Integer seconds;

  @Override
  public List<Setting> settings() {
    return List.of(Setting.PARTITIONS, Setting.HTTP);
  }

  @Override
  public boolean reports() {
    return false;
  }

  @Override
  public void run(Invocation invocation) throws InterruptedException {
    if (seconds != null && seconds < 0) {
      throw new FreshetException(
          ErrorCode.BAD_USAGE, "--seconds is negative", "Give a number such as 10.");
    }
    int partitions = invocation.settings().partitions();
    PipelineSettings.Bounds bounds = invocation.settings().bounds();
    HttpAddress http = address(invocation.settings());
    invocation.shutdown().gracefully(() -> show(partitions, bounds, http, invocation));
  }

  private void show(
      int partitions, PipelineSettings.Bounds bounds, HttpAddress http, Invocation invocation)
      throws InterruptedException {
    Shutdown shutdown = invocation.shutdown();
    try (Parts parts = new Parts()) {
      LOG.info("Starting PostgreSQL, with a shop in it.");
      Shop shop = parts.add(Shop.open());
      LOG.info("Starting Kafka and the pipeline.");
      Running running =
          Running.start(shop.pipeline(partitions, bounds), http, shop.views(), shutdown, parts);
      if (!awaitFirstLoad(monitor(running), invocation)) {
        return;
      }
      Board board = new Board(shop, invocation.terminal());
      board.introduce(http.host() + ":" + running.port());
      boolean stopped = false;
      try (Traffic traffic = new Traffic(shop, shutdown::fail)) {
        long began = System.nanoTime();
        while (!stopped
            && (seconds == null || System.nanoTime() - began < TimeUnit.SECONDS.toNanos(seconds))) {
          board.draw(monitor(running).status(), traffic.transactions());
          stopped = shutdown.await(REDRAW);
        }
      }
      if (!stopped) {
        monitor(running).await(List.of(), PATIENCE);
        board.conclude(shop.check());
      }
      LOG.info("Stopping, and deleting the shop.");
    }
  }

  private static Monitor monitor(Running running) {
    return running.lead().orElseThrow(Outcomes::stopped).monitor();
  }

  /** The usual address, so that `status` just works, unless a real pipeline has it. */
  private static HttpAddress address(Settings settings) {
    HttpAddress usual = settings.http();
    if (settings.isGiven(Setting.HTTP)) {
      return usual;
    }
    try (ServerSocket unused =
        new ServerSocket(usual.port(), 1, InetAddress.getLoopbackAddress())) {
      return usual;
    } catch (IOException taken) {
      return new HttpAddress(usual.host(), 0, usual.token());
    }
  }

  private boolean awaitFirstLoad(Monitor monitor, Invocation invocation)
      throws InterruptedException {
    ProgressBar bar = new ProgressBar(invocation.terminal());
    long began = System.nanoTime();
    while (!invocation.shutdown().await(REDRAW)) {
      Status status = monitor.status();
      if (seconds != null && System.nanoTime() - began > PATIENCE.toNanos()) {
        throw new FreshetException(
            ErrorCode.TIMED_OUT,
            "the demo's views were not filled in time: " + String.join("; ", status.retries()),
            "Check that the temp folder has 1 GiB free.");
      }
      bar.show(status.load());
      if (status.views().stream().noneMatch(view -> view.state() == ViewState.LOADING)) {
        return true;
      }
    }
    return false;
  }
}
