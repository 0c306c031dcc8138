package io.freshet.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first load, a backlog, and the delay under steady writes, for one grouped view. */
class PaceBenchmark {
  private static final int ROWS = 1_000_000;
  private static final int DELAYS = 300;

  @Test
  void run(@TempDir Path folder) throws Exception {
    try (Stand stand = new Stand(folder)) {
      stand.source.execute(Readings.table(ROWS));
      stand.define(Readings.PER_METER);
      Stand.report(
          "first load of %,d rows, start included: %.1f s", ROWS, Stand.seconds(stand.start()));
      stand.stop();
      Duration restart = stand.start();
      Stand.report("restart: %.1f s", Stand.seconds(restart));
      stand.stop();

      stand.source.execute(
          """
          DO $$ BEGIN FOR t IN 0 .. %d LOOP
            %s
            UPDATE readings SET kwh = kwh + 1 WHERE id BETWEEN t * 100 AND t * 100 + 39;
            DELETE FROM readings WHERE id BETWEEN t * 100 + 40 AND t * 100 + 49;
            COMMIT;
          END LOOP; END $$"""
              .formatted(
                  ROWS / 100 - 1, Readings.insert(ROWS + " + t * 50", ROWS + " + t * 50 + 49")));
      Stand.report(
          "backlog, less the restart: %,.0f changes/s",
          ROWS / Stand.seconds(stand.start().minus(restart)));

      List<Long> millis = new ArrayList<>();
      try (Trickle trickle =
          new Trickle(
              stand.source,
              1000,
              "UPDATE readings SET kwh = kwh + 1 WHERE id = %d * 100",
              ROWS / 100)) {
        Thread.sleep(5_000);
        Random pauses = new Random(1);
        while (millis.size() < DELAYS) {
          Thread.sleep(pauses.nextInt(50));
          millis.add(stand.delay().toMillis());
        }
        Collections.sort(millis);
        Stand.report(
            "commit to visible at %,d transactions/s: p50 %d ms, p99 %d ms",
            trickle.stop(), millis.get(DELAYS / 2), millis.get(DELAYS * 99 / 100));
      }
      stand.assertRight();
    }
  }
}
