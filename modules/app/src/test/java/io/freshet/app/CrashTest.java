package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.error.ErrorCode;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.testing.KafkaServer;
import io.freshet.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Processes that are killed at the worst moments. */
class CrashTest extends OnSite {
  /** Blocks while advisory lock 1 is held, and shows by lock 2 that it does. No timeout ends it. */
  private static final String TURNSTILE =
      """
      CREATE FUNCTION pass(n int) RETURNS int LANGUAGE plpgsql AS $$
      BEGIN
        WHILE n = 200 AND NOT pg_try_advisory_xact_lock_shared(1) LOOP
          PERFORM pg_advisory_xact_lock_shared(2), pg_sleep(0.02);
        END LOOP;
        RETURN n;
      END $$;
      """;

  private static final String SOMEONE_WAITS =
      """
      SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
      WHERE locktype = 'advisory' AND objid = 2 AND datname = current_database()""";

  private static final String WHOLE =
      "CREATE MATERIALIZED VIEW whole REFRESH COMPLETE ON DEMAND AS SELECT pass(id) AS id, amount FROM sales;\n";

  private static final String SHOWN =
      "SELECT shop, total FROM on_top UNION ALL SELECT 'whole', SUM(amount) FROM whole ORDER BY 1";

  private static final String TRAPPINGS =
      """
      SELECT oid, relname, relacl FROM pg_class
      WHERE relname IN ('per_shop', 'whole', 'on_top', 'by_total', 'by_amount') ORDER BY 1""";

  private FreshetProcess run;

  @Test
  void aKillInTheMiddleOfARebuildAnApplyOrACompleteRefreshLosesNothing() throws Exception {
    site.configure("kafka: " + KafkaServer.shared().address());
    source.execute(Site.SHOP + TURNSTILE);
    site.write(Site.PER_SHOP + WHOLE);
    run = site.run();
    target.execute("UPDATE per_shop SET total = 0 WHERE shop = 's2'");
    target.execute(
        TURNSTILE
            + """
            CREATE FUNCTION held() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM public.pass(200); RETURN NULL; END';
            CREATE TRIGGER held AFTER INSERT OR UPDATE OR DELETE ON per_shop FOR EACH ROW EXECUTE FUNCTION held();
            CREATE INDEX by_total ON per_shop (total);
            CREATE INDEX by_amount ON whole (amount);
            CREATE VIEW on_top AS SELECT shop, total FROM per_shop;
            GRANT SELECT ON per_shop, whole TO PUBLIC""");
    List<List<String>> trappings = target.rows(TRAPPINGS);
    assertThat(trappings).hasSize(5);

    killDuring(target, "rebuild", "per_shop");
    site.assertRight("per_shop");

    String narrower = Site.PER_SHOP.replace("FROM sales", "FROM sales WHERE id > 100");
    killDuring(target, "apply", site.write(narrower + WHOLE + Site.VISITED));
    site.assertRight("per_shop", "visited");

    killDuring(source, "refresh", "whole");
    site.assertRight("per_shop", "visited");
    run.call("refresh", "whole").succeeded();
    site.assertRight();

    assertThat(target.rows(TRAPPINGS)).isEqualTo(trappings);
    run.call("verify").succeeded();
  }

  @Test
  void everyReadShowsWholeTransfersInOrderThroughKills() throws Exception {
    site.configure("");
    source.execute(
        """
        CREATE TABLE checking (id int PRIMARY KEY, balance int NOT NULL, moves int NOT NULL);
        CREATE TABLE savings (id int PRIMARY KEY, balance int NOT NULL, moves int NOT NULL);
        INSERT INTO checking SELECT n, 1000, 0 FROM generate_series(0, 19) n;
        INSERT INTO savings SELECT n, 1000, 0 FROM generate_series(0, 19) n""");
    site.write(
        """
        CREATE MATERIALIZED VIEW spent AS SELECT SUM(balance) AS total, SUM(moves) AS moves FROM checking;
        CREATE MATERIALIZED VIEW saved
          AS SELECT id % 4 AS branch, SUM(balance) AS total, SUM(moves) AS moves FROM savings GROUP BY 1;
        """);
    run = site.run();
    AtomicBoolean going = new AtomicBoolean(true);
    AtomicLong seen = new AtomicLong();
    Future<Long> writer = Outcomes.inBackground("writer", () -> transfer(going));
    Future<Long> reader = Outcomes.inBackground("reader", () -> read(going, seen));
    try {
      for (int kills = 0; kills <= 2; kills++) {
        if (kills > 0) {
          run.kill();
          run = site.run();
        }
        // Each kill comes while transfers flow, after enough distinct states have been read.
        long goal = seen.get() + 20;
        run.awaitWhileRunning(() -> seen.get() >= goal || reader.isDone() || writer.isDone());
      }
    } finally {
      going.set(false);
    }
    assertThat(reader.get()).isPositive();
    long transfers = writer.get();
    run.catchUp();
    site.assertRight();
    assertThat(target.value("SELECT moves FROM spent")).isEqualTo(String.valueOf(transfers));
  }

  /** Holds a command at a database's turnstile, kills the pipeline there, and starts it again. */
  private void killDuring(TestDatabase database, String... command) throws Exception {
    List<List<String>> shown = target.rows(SHOWN);
    try (Connection unused = Site.begin(database, "SELECT pg_advisory_xact_lock(1)")) {
      Future<Outcome> call = run.begin(command);
      run.awaitWhileRunning(() -> call.isDone() || !database.rows(SOMEONE_WAITS).isEmpty());
      assertThat(target.rows(SHOWN)).isEqualTo(shown);
      run.kill();
      call.get().failed(ErrorCode.PIPELINE_UNREACHABLE, "was lost", "call again");
    }
    source.execute(
        "UPDATE sales SET amount = amount + 1 WHERE id % 7 = 0; DELETE FROM visits WHERE id % 9 = 0");
    assertThat(target.rows(SHOWN)).isEqualTo(shown);
    run = site.run();
  }

  private long transfer(AtomicBoolean going) throws SQLException, InterruptedException {
    Random random = new Random(4);
    long transfers = 0;
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement()) {
      for (; going.get(); transfers++) {
        statement.execute(
            """
            UPDATE checking SET balance = balance - (%1$s), moves = moves + 1 WHERE id = %2$s;
            UPDATE savings SET balance = balance + (%1$s), moves = moves + 1 WHERE id = %3$s"""
                .formatted(random.nextInt(200) - 100, random.nextInt(20), random.nextInt(20)));
        Thread.sleep(5);
      }
    }
    return transfers;
  }

  /**
   * Counts the distinct states that it reads, and returns the transfers that the last one shows.
   */
  private long read(AtomicBoolean going, AtomicLong states)
      throws SQLException, InterruptedException {
    long last = 0;
    try (Connection connection = target.connect();
        Statement statement = connection.createStatement()) {
      while (going.get()) {
        try (ResultSet row =
            statement.executeQuery(
                """
                SELECT spent.total + s.total, spent.moves, s.moves
                FROM spent, (SELECT SUM(total) AS total, SUM(moves) AS moves FROM saved) s""")) {
          assertThat(row.next()).isTrue();
          assertThat(row.getLong(1)).as("all the money").isEqualTo(40_000);
          long moves = row.getLong(2);
          assertThat(moves).isEqualTo(row.getLong(3)).isGreaterThanOrEqualTo(last);
          states.addAndGet(moves > last ? 1 : 0);
          last = moves;
        }
        Thread.sleep(2);
      }
    }
    return last;
  }
}
