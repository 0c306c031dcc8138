package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.error.ErrorCode;
import io.freshet.testing.KafkaServer;
import io.freshet.testing.LongTest;
import io.freshet.testing.TestDatabase;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Processes that are killed at the worst moments. */
@LongTest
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
}
