package io.freshet.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table and a transaction that are many times the size of the heap, and a kill after both. */
class ScaleBenchmark {
  private static final int ROWS = Integer.getInteger("bench.rows", 20_000_000);
  private static final int UPDATED = ROWS / 4;
  private static final String VIEWS =
      Readings.PER_METER
          + """
      CREATE MATERIALIZED VIEW overall AS SELECT SUM(kwh) AS kwh FROM readings;
      CREATE MATERIALIZED VIEW sampled AS SELECT id, kwh FROM readings WHERE id % 10 = 0;
      """;

  /** Each of these changes with the transaction, the last two with its first and last rows. */
  private static final String STATE =
      """
      SELECT (SELECT kwh FROM overall), (SELECT SUM(kwh) FROM per_meter),
        (SELECT kwh FROM sampled WHERE id = 0), (SELECT kwh FROM sampled WHERE id = %d)"""
          .formatted((UPDATED - 1) / 10 * 10);

  @Test
  void run(@TempDir Path folder) throws Exception {
    try (Stand stand = new Stand(folder)) {
      stand.source.execute(Readings.table(ROWS));
      stand.define(VIEWS);
      Stand.report(
          "first load of %,d rows, start included: %.0f s", ROWS, Stand.seconds(stand.start()));

      Set<List<String>> states = new LinkedHashSet<>(stand.target.rows(STATE));
      stand.source.execute("UPDATE readings SET kwh = kwh + 1 WHERE id < " + UPDATED);
      Duration visible = stand.delay(() -> states.addAll(stand.target.rows(STATE)));
      states.addAll(stand.target.rows(STATE));
      assertThat(states).as("the states that a reader saw").hasSize(2);
      Stand.report(
          "one update of %,d rows: visible at once, after %.0f s", UPDATED, Stand.seconds(visible));
      Stand.report("peak RSS: %,d MiB", stand.peakResidentBytes() >> 20);

      stand.kill();
      Stand.report("data directory: %,d MiB", stand.storedBytes() >> 20);
      Stand.report("recovery after kill -9: %.1f s", Stand.seconds(stand.start()));
      stand.assertRight();
    }
  }
}
