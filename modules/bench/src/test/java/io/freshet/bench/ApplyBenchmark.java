package io.freshet.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * How far another view of the same group falls behind while views over a large table are added and
 * rebuilt.
 */
class ApplyBenchmark {
  private static final int ROWS = 2_000_000;
  private static final String PER_DAY =
      "CREATE MATERIALIZED VIEW per_day AS SELECT day, tariff, SUM(kwh) AS kwh FROM readings GROUP BY day, tariff;\n";
  private static final String PRICED =
      "CREATE MATERIALIZED VIEW priced AS SELECT id, meter, kwh * 3 AS cents FROM readings;\n";

  @Test
  void run(@TempDir Path folder) throws Exception {
    try (Stand stand = new Stand(folder)) {
      stand.source.execute(Readings.table(ROWS));
      stand.define("");
      stand.start();
      try (Trickle trickle =
          new Trickle(stand.source, 100, "UPDATE readings SET kwh = kwh + 1 WHERE id = %d", ROWS)) {
        stand.define(Readings.PER_METER);
        measure(stand, "a grouped view of a table that is not yet captured", "apply", "views.sql");
        stand.define(Readings.PER_METER + PER_DAY);
        measure(stand, "a grouped view of a captured table", "apply", "views.sql");
        stand.define(Readings.PER_METER + PER_DAY + PRICED);
        measure(stand, "a view with a row for each of its rows", "apply", "views.sql");
        measure(stand, "a rebuild of the grouped view", "rebuild", "per_day");
        measure(stand, "a rebuild of the view with a row for each", "rebuild", "priced");
        trickle.stop();
      }
      stand.assertRight();
    }
  }

  private static void measure(Stand stand, String title, String... command)
      throws IOException, InterruptedException {
    long began = System.nanoTime();
    Process running = stand.launch(command);
    List<Duration> delays = new ArrayList<>();
    while (running.isAlive()) {
      delays.add(stand.delay());
    }
    stand.finish(running);
    Collections.sort(delays);
    Stand.report(
        "%s: done in %.1f s; the other view's lag: median %.2f s, greatest %.2f s",
        title,
        Stand.seconds(Duration.ofNanos(System.nanoTime() - began)),
        Stand.seconds(delays.get(delays.size() / 2)),
        Stand.seconds(delays.get(delays.size() - 1)));
  }
}
