package io.freshet.app.demo;

import io.freshet.app.console.Terminal;
import io.freshet.pipeline.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;

/** Shows the views' tables as they are in the target: in place on a terminal, else now and then. */
public final class Board {
  private static final Duration PRINT_INTERVAL = Duration.ofSeconds(3);
  private static final String WRAP_OFF = "\u001b[?7l";
  private static final String WRAP_ON = "\u001b[?7h";
  private static final String CLEAR_RIGHT = "\u001b[K";
  private static final String CLEAR_BELOW = "\u001b[J";

  private final Shop shop;
  private final Terminal terminal;
  private long nextPrintNanos = System.nanoTime();
  private int drawnLines;

  public Board(Shop shop, Terminal terminal) {
    this.shop = shop;
    this.terminal = terminal;
  }

  public void introduce(String http) {
    terminal
        .out()
        .printf(
            """

            %s
            Orders are written to one database, and Freshet keeps these views in another.
              Watch the dashboard:  http://%s/
              Write to the source:  psql %s
              Read the views:       psql %s
              Ask the pipeline:     ./freshet status --http %s

            """,
            shop.viewsText(), http, shop.url(Shop.SOURCE), shop.url(Shop.TARGET), http);
  }

  public void draw(Status status, long transactions) {
    if (!terminal.interactive() && System.nanoTime() - nextPrintNanos < 0) {
      return;
    }
    nextPrintNanos = System.nanoTime() + PRINT_INTERVAL.toNanos();
    List<String> lines = new ArrayList<>();
    shop.read(Shop.TARGET, "public")
        .forEach(
            (view, rows) -> {
              List<String> table = Terminal.table(rows);
              IntStream.range(0, table.size())
                  .forEach(i -> lines.add("%-14s%s".formatted(i == 0 ? view : "", table.get(i))));
              lines.add("");
            });
    long lag =
        status.views().stream()
            .map(Status.View::lag)
            .filter(Objects::nonNull)
            .mapToLong(Duration::toMillis)
            .max()
            .orElse(0);
    lines.add(
        String.format(
            Locale.ROOT, "%,d transactions so far. Commit to view: %,d ms.", transactions, lag));
    lines.add("");
    terminal.out().println(terminal.interactive() ? overLast(lines) : String.join("\n", lines));
    drawnLines = lines.size();
  }

  /** Lines are cut and not wrapped, since the cursor goes up by their count. */
  private String overLast(List<String> lines) {
    String up = drawnLines > 0 ? "\u001b[" + drawnLines + "F" : "";
    return up + WRAP_OFF + String.join(CLEAR_RIGHT + "\n", lines) + CLEAR_BELOW + WRAP_ON;
  }

  public void conclude(int views) {
    terminal.out().println("All " + views + " views equal PostgreSQL's own answers.");
  }
}
