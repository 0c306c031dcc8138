package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.freshet.testing.KafkaServer;
import io.freshet.testing.LongTest;
import org.junit.jupiter.api.Test;

/** What the source's own statistics say of a replay. */
@LongTest
class ReplayTest extends OnSite {
  private static final String OTHER_SESSIONS =
      "SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";

  @Test
  void rebuildAndApplyOnCapturedTablesReadNoSourceRow() throws Exception {
    site.configure("kafka: " + KafkaServer.shared().address());
    source.execute(Site.SHOP);
    site.write(Site.PER_SHOP + Site.VISITED);
    site.start("run", "--once").end().succeeded();
    awaitStatistics("sales", 300);
    awaitStatistics("visits", 50);
    long sales = rowsRead("sales");
    long visits = rowsRead("visits");

    FreshetProcess run = site.run();
    source.execute("INSERT INTO sales VALUES (301, 's9', 12)");
    run.catchUp();
    target.execute("DELETE FROM per_shop");
    run.call("rebuild", "per_shop").succeeded();
    String added =
        "CREATE MATERIALIZED VIEW large AS SELECT id, shop FROM sales WHERE amount > 250;\n";
    run.call("apply", site.write(Site.PER_SHOP + Site.VISITED + added)).succeeded();
    // The control, which does read, and comes last.
    run.call("rebuild", "visited", "--from-source").succeeded();
    run.terminate().succeeded();

    awaitStatistics("visits", visits + 50);
    assertThat(rowsRead("sales")).isEqualTo(sales);
    site.assertRight();
  }

  /** A session reports what it has read lazily, but at the latest when it ends. */
  private void awaitStatistics(String table, long atLeast) {
    await()
        .pollInSameThread()
        .atMost(FreshetProcess.PATIENCE)
        .until(() -> source.rows(OTHER_SESSIONS).isEmpty() && rowsRead(table) >= atLeast);
  }

  private long rowsRead(String table) {
    return Long.parseLong(
        source.value(
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname = '"
                + table
                + "'"));
  }
}
