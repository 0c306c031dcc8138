package io.freshet.bench;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Single changes that touch a million rows of a join. */
class FanOutBenchmark {
  private static final int ROWS = 1_000_000;

  @Test
  void run(@TempDir Path folder) throws Exception {
    try (Stand stand = new Stand(folder)) {
      stand.source.execute(Readings.table(ROWS));
      stand.source.execute(
          "UPDATE readings SET tariff = 'flat'; CREATE TABLE tariffs (tariff text PRIMARY KEY, cents int); INSERT INTO tariffs VALUES ('flat', 30)");
      stand.define(
          "CREATE MATERIALIZED VIEW billed AS SELECT id, kwh * cents AS cents FROM readings JOIN tariffs USING (tariff);\n");
      Stand.report(
          "first load of a join of %,d rows, start included: %.1f s",
          ROWS, Stand.seconds(stand.start()));
      for (String change : List.of("UPDATE tariffs SET cents = 31", "TRUNCATE readings")) {
        stand.source.execute(change);
        Stand.report("%s: visible after %.1f s", change, Stand.seconds(stand.delay()));
        stand.assertRight();
      }
    }
  }
}
