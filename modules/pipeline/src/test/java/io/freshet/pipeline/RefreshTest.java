package io.freshet.pipeline;

import static io.freshet.pipeline.Shop.PER_PART;
import static io.freshet.pipeline.Shop.PER_SHOP;
import static io.freshet.pipeline.Shop.TABLES;
import static io.freshet.pipeline.Shop.VISITED;
import static io.freshet.pipeline.Shop.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import io.freshet.pipeline.verify.Verdict;
import io.freshet.testing.LongTest;
import io.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Deferred groups and complete refresh, on real servers. */
class RefreshTest {
  /** Waits for a lock that a test holds, after the refresh has taken its snapshot. */
  private static final String GATE =
      """
      CREATE FUNCTION gate() RETURNS int LANGUAGE plpgsql AS $$
        BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN 0; END $$;
      """;

  private static final String GATED =
      "CREATE MATERIALIZED VIEW gated AS SELECT SUM(amount) + gate() AS amount FROM sales;\n";

  @TempDir Path folder;

  @Test
  void aDeferredGroupAppliesJustItsPendingDeltasWhenItIsDue() throws InterruptedException {
    try (Rig rig = new Rig(folder, 2)) {
      rig.source.execute(TABLES);
      String views =
          with(PER_SHOP, "REFRESH FAST ON DEMAND IN GROUP books")
              + with(PER_PART, "REFRESH FAST ON DEMAND IN GROUP books")
              + with(VISITED, "REFRESH FAST ON CHANGE MIN '0 seconds' MAX '1 hour'")
              + "CREATE MATERIALIZED VIEW hourly REFRESH EVERY '1 hour' AS SELECT MAX(id) AS id FROM sales;\n"
              + "CREATE MATERIALIZED VIEW often REFRESH EVERY '1 second' AS SELECT MIN(id) AS id FROM sales;\n"
              + "CREATE MATERIALIZED VIEW eager REFRESH ON COMMIT IN GROUP other AS SELECT COUNT(*) AS n FROM sales;\n";
      rig.start(views);
      rig.assertRight();
      Instant next = rig.status("hourly").nextRefresh();

      rig.source.execute(
          "UPDATE sales SET amount = 7 WHERE id = 2; DELETE FROM sales WHERE id IN (1, 50)");
      rig.source.execute(
          "UPDATE sales SET amount = 8 WHERE id = 2; INSERT INTO visits VALUES ('s7')");
      rig.assertRight("eager", "often", "visited");
      rig.start(views);
      rig.await();
      assertThat(rig.target.value("SELECT COUNT(*) FROM per_part")).isEqualTo("50");
      assertThat(rig.target.value("SELECT id FROM hourly")).isEqualTo("50");
      assertThat(rig.status("hourly").nextRefresh()).isCloseTo(next, within(1, ChronoUnit.MILLIS));

      rig.refresh("per_shop");
      rig.assertShown(rig.target, "per_shop", "per_part");
      assertThat(rig.history("per_part", "reason, rows_inserted, rows_deleted"))
          .containsExactly("first fill 50 0", "demand 1 3");
      assertThat(rig.history("visited", "reason")).containsExactly("first fill", "change");

      rig.pipeline().refreshes().refreshAll();
      rig.assertShown(rig.target);
    }
  }

  @Test
  void aCompleteViewMissesNoChangeThatCommitsDuringItsRefresh() throws Exception {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES + GATE);
      String clauses = "REFRESH COMPLETE ON CHANGE MIN '0 seconds' MAX '1 hour' IN GROUP pair";
      String views = with(GATED, clauses) + with(PER_PART, clauses) + VISITED;
      rig.start(views);
      rig.assertRight();
      assertThat(rig.history("gated", "reason")).containsExactly("first fill");

      rig.source.execute("SELECT pg_advisory_lock(1); UPDATE sales SET amount = 100 WHERE id = 1");
      Rig.awaitLock(rig.source, 1);
      rig.source.execute(
          "UPDATE sales SET amount = 200 WHERE id = 2; INSERT INTO visits VALUES ('s2')");
      rig.assertRight("visited");
      rig.source.execute("SELECT pg_advisory_unlock(1)");
      rig.assertRight("gated", "per_part");
      // The second query ran after the second change, but in the first one's snapshot.
      assertThat(rig.history("per_part", "reason, rows_inserted, rows_deleted"))
          .containsExactly("first fill 50 0", "change 1 1", "change 1 1");

      rig.stop();
      rig.source.execute("TRUNCATE sales; INSERT INTO sales VALUES (1, 's', 1, 1)");
      rig.start(views);
      rig.assertRight("gated", "per_part");
      rig.source.execute("ALTER TABLE sales ALTER amount TYPE numeric USING amount * 1.5");
      rig.assertRight("gated", "per_part");
    }
  }

  @Test
  void requestsThatComeDuringARefreshShareTheNextAndFewRunOnTheSource() throws Exception {
    try (Rig rig = new Rig(folder, 1)) {
      rig.bounds = Rig.bounds(1, Duration.ofMinutes(5), 1L << 30);
      rig.source.execute(TABLES + GATE);
      String gated = with(GATED, "REFRESH ON DEMAND");
      rig.start(gated + gated.replace("gated", "second"));
      rig.assertRight();

      rig.source.execute("SELECT pg_advisory_lock(1)");
      List<Thread> callers = new ArrayList<>(List.of(call(rig, "gated")));
      Rig.awaitLock(rig.source, 1);
      rig.source.execute("DELETE FROM sales WHERE id = 9");
      callers.addAll(List.of(call(rig, "gated"), call(rig, "gated"), call(rig, "second")));
      await()
          .atMost(Rig.PATIENCE)
          .until(
              () -> callers.stream().allMatch(caller -> caller.getState() == Thread.State.WAITING));
      await().during(Duration.ofSeconds(1)).until(() -> Rig.waitingForLock(rig.source) == 1);
      rig.source.execute("SELECT pg_advisory_unlock(1)");
      for (Thread caller : callers) {
        caller.join();
      }
      rig.assertShown(rig.target);
      assertThat(rig.history("gated", "reason, rows_inserted"))
          .containsExactly("first fill 1", "demand 0", "demand 1");
    }
  }

  @Test
  void aQueryThatFailsOrTakesTooLongKeepsItsRowsAndIsRetried() throws Exception {
    try (Rig rig = new Rig(folder, 1)) {
      rig.bounds = Rig.bounds(2, Duration.ofSeconds(3), 1L << 30);
      rig.source.execute(TABLES + GATE);
      String clauses = "REFRESH COMPLETE ON DEMAND IN GROUP all_three";
      rig.start(with(GATED, clauses) + with(PER_PART, clauses) + with(PER_SHOP, clauses));
      rig.assertRight();

      rig.source.execute(
          "SELECT pg_advisory_lock(1); UPDATE sales SET parts = 0, amount = 9 WHERE id = 50");
      assertThatThrownBy(() -> rig.refresh("all_three")).hasMessageContaining("has failed");
      assertThat(rig.status("gated").error()).containsIgnoringCase("timeout");
      assertThat(rig.status("per_part").error()).contains("division by zero");
      assertThat(rig.target.value("SELECT each FROM per_part WHERE id = 50")).isEqualTo("50");
      rig.assertShown(rig.target, "per_shop");

      rig.source.execute("UPDATE sales SET parts = 3 WHERE id = 50");
      rig.source.execute("SELECT pg_advisory_unlock(1)");
      await().atMost(Rig.PATIENCE).until(() -> rig.status("gated").failures() == 0);
      rig.assertShown(rig.target);
      assertThat(rig.history("per_part", "reason, error IS NULL"))
          .startsWith("first fill t", "demand f")
          .endsWith("retry t");
    }
  }

  @Test
  void aResultThatTheTargetNeverGotIsNotAddedToTheTableOfAChangedView() throws Exception {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES + GATE);
      String view = with(GATED, "REFRESH ON DEMAND");
      rig.start(view);
      rig.assertRight();
      rig.stop();
      try (TestDatabase backup = rig.target.copy()) {
        rig.start(view);
        rig.refresh("gated");

        rig.start(view.replace("gate()", "gate() + 1 / (COUNT(*) - 50)"), backup, true);
        assertThatThrownBy(rig::await).hasMessageContaining("division by zero");
        assertThat(backup.rows("SELECT amount FROM gated")).containsExactly(List.of("1275"));
        rig.stop();
      }
    }
  }

  @LongTest
  @Test
  void aLargeResultIsVerifiedAndMendsItsViewWhileItIsBeingStaged() throws Exception {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES + "UPDATE sales SET parts = 0");
      String large =
          "CREATE MATERIALIZED VIEW large REFRESH COMPLETE ON DEMAND AS SELECT id, n, repeat(md5(n::text), 9) AS filler FROM sales, generate_series(1, 1000) n WHERE id / parts > 0;";
      rig.start(large);
      assertThatThrownBy(rig::await).hasMessageContaining("division by zero");
      rig.apply(large.replace("id / parts", "id"));
      rig.assertShown(rig.target);

      try (Connection holder = rig.target.connect();
          Statement statement = holder.createStatement()) {
        statement.execute("BEGIN; SELECT FROM _freshet.views FOR UPDATE");
        rig.source.execute("DELETE FROM sales WHERE id = 1");
        Thread caller =
            new Thread(new FutureTask<>(() -> catchThrowable(() -> rig.refresh("large"))));
        caller.start();
        await()
            .atMost(Rig.PATIENCE)
            .until(
                () -> "f".equals(rig.target.value("SELECT published FROM _freshet.generations")));
        assertThat(rig.pipeline().verifier().verify(List.of(), false))
            .map(found -> found.verdict().outcome())
            .containsExactly(Verdict.Outcome.EQUAL);
        statement.execute("COMMIT");
        caller.join();
      }
      rig.refresh("large");
      rig.assertShown(rig.target);
    }
  }

  private static Thread call(Rig rig, String view) {
    Thread caller =
        new Thread(
            () -> {
              try {
                rig.refresh(view);
              } catch (InterruptedException e) {
                throw new IllegalStateException(e);
              }
            });
    caller.start();
    return caller;
  }
}
