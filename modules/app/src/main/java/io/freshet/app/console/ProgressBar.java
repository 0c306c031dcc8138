package io.freshet.app.console;

import io.freshet.pipeline.status.Status;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows how far a load has come: in place on a terminal, else as a line now and then. */
public final class ProgressBar {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressBar.class);

  /** Leaves room in 80 columns for billions of rows: a line that wraps cannot be drawn over. */
  private static final int WIDTH = 20;

  private static final Duration LINE_INTERVAL = Duration.ofSeconds(5);

  private final Terminal terminal;
  private long lastLineNanos = System.nanoTime();
  private boolean drawn;

  public ProgressBar(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Shows a load, or with null, takes the bar away. */
  public void show(Status.@Nullable Load load) {
    if (terminal.interactive() && (drawn || load != null)) {
      terminal
          .err()
          .print(
              Terminal.CLEAR_LINE + (load == null ? "" : render(load.rows(), load.expectedRows())));
      terminal.err().flush();
      drawn = load != null;
    } else if (load != null && System.nanoTime() - lastLineNanos >= LINE_INTERVAL.toNanos()) {
      LOG.info("{}", render(load.rows(), load.expectedRows()));
      lastLineNanos = System.nanoTime();
    }
  }

  public static String render(long rows, long expectedRows) {
    double share = Math.min(1, (double) rows / Math.max(1, expectedRows));
    int filled = (int) (share * WIDTH);
    return String.format(
        Locale.ROOT,
        "Loading [%s%s] %3d%%  %,d of about %,d rows",
        "#".repeat(filled),
        "-".repeat(WIDTH - filled),
        (int) (share * 100),
        rows,
        expectedRows);
  }
}
