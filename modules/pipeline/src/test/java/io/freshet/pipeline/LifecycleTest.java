package io.freshet.pipeline;

import static io.freshet.pipeline.Shop.PER_PART;
import static io.freshet.pipeline.Shop.PER_SHOP;
import static io.freshet.pipeline.Shop.TABLES;
import static io.freshet.pipeline.Shop.VISITED;
import static io.freshet.pipeline.Shop.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.pipeline.lifecycle.ViewChanges;
import io.freshet.pipeline.views.Step;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Views that are added, changed, rebuilt and dropped while the pipeline runs. */
class LifecycleTest {
  @TempDir Path folder;

  @Test
  void aLoadWaitsForOpenTransactionsWhileOtherViewsGoOn() throws Exception {
    try (Rig rig = new Rig(folder, 1);
        Connection open = rig.source.connect()) {
      rig.source.execute(TABLES);
      rig.start(PER_SHOP);
      rig.assertRight();

      open.setAutoCommit(false);
      try (Statement statement = open.createStatement()) {
        statement.execute("INSERT INTO visits VALUES ('before it was published')");
      }
      FutureTask<List<Step>> applying = new FutureTask<>(() -> rig.apply(PER_SHOP + VISITED));
      new Thread(applying).start();
      await()
          .atMost(Rig.PATIENCE)
          .until(
              () -> rig.pipeline().monitor().status().retries().toString().contains("were open"));
      for (int round = 0; round < 3; round++) {
        rig.source.execute(
            "UPDATE sales SET amount = amount + 1; INSERT INTO visits VALUES ('meanwhile')");
        rig.assertRight("per_shop");
      }
      open.commit();
      while (!applying.isDone()) {
        rig.source.execute("INSERT INTO visits VALUES ('racing the cut')");
        Thread.sleep(2);
      }
      assertThat(applying.get())
          .map(step -> step.action() + " " + step.subject())
          .containsExactly("KEEP per_shop", "ADD visited", "LOAD public.visits");
      rig.assertRight();
    }
  }

  @Test
  void aViewMovesBetweenMethodsAndGroupsWithItsTable() throws InterruptedException {
    try (Rig rig = new Rig(folder, 2)) {
      rig.source.execute(TABLES);
      rig.start(PER_SHOP + PER_PART);
      rig.assertRight();
      rig.target.execute("CREATE VIEW on_top AS SELECT amount FROM per_shop");

      for (String clauses :
          List.of(
              "REFRESH ON DEMAND",
              "REFRESH COMPLETE ON DEMAND",
              "REFRESH ON DEMAND IN GROUP other",
              "REFRESH FAST")) {
        rig.source.execute("UPDATE sales SET amount = amount + id");
        rig.apply(with(PER_SHOP, clauses) + PER_PART);
        rig.assertShown(rig.target, "per_shop");
      }
      rig.source.execute("DELETE FROM sales WHERE shop = 's1'");
      rig.assertRight();
      assertThat(rig.target.value("SELECT COUNT(*) FROM on_top")).isEqualTo("2");
      assertThat(rig.history("per_part", "reason")).containsExactly("first fill");

      rig.pipeline().logs().purge(null);
      assertThat(rig.topics()).noneMatch(topic -> topic.matches(".*-(deltas|results)-\\d+"));
    }
  }

  @Test
  void aLargeNewViewIsWrittenBesideTheOthersAndJoinsThemAtTheirEpoch() throws Exception {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(
          TABLES + "INSERT INTO sales SELECT n, 's0', 1, 1 FROM generate_series(100, 60000) n");
      rig.target.execute(
          """
          CREATE FUNCTION gate(id int) RETURNS int LANGUAGE plpgsql IMMUTABLE SET lock_timeout = 0 AS $$
            BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN id; END $$;
          SELECT pg_advisory_lock(1)""");
      rig.start(PER_SHOP);
      rig.assertRight();

      String unique = "CREATE UNIQUE INDEX ON per_part (gate(each)) WHERE id < 100;";
      rig.source.execute("UPDATE sales SET amount = 2 WHERE id = 1");
      FutureTask<List<Step>> applying =
          new FutureTask<>(() -> rig.apply(PER_SHOP + PER_PART + unique));
      new Thread(applying).start();
      Rig.awaitLock(rig.target, 1);
      rig.source.execute(
          "UPDATE sales SET amount = 0 WHERE id = 1; DELETE FROM sales WHERE id > 50000");
      rig.assertRight("per_shop");
      assertThat(rig.target.value("SELECT to_regclass('per_part')")).isNull();

      // The index refuses the rows as they were, but not with the deltas that came meanwhile.
      rig.target.execute("SELECT pg_advisory_unlock(1); SELECT pg_advisory_lock(1)");
      assertThatThrownBy(applying::get).hasMessageContaining("unique index");
      Rig.awaitLock(
          rig.target,
          1,
          () -> rig.source.execute("UPDATE sales SET amount = amount + 1 WHERE id = 100"));
      rig.source.execute("DELETE FROM sales WHERE id > 40000");
      rig.assertRight("per_shop");
      rig.target.execute("SELECT pg_advisory_unlock(1)");
      await()
          .atMost(Rig.PATIENCE)
          .pollInterval(Duration.ofMillis(1))
          .until(() -> rig.target.value("SELECT to_regclass('per_part')") != null);
      assertThat(
              rig.target.value(
                  "SELECT (SELECT SUM(each) FROM per_part) = SUM(amount) FROM per_shop"))
          .isEqualTo("t");
      rig.assertRight();
    }
  }

  @Test
  void aTableThatIsReadIsAdoptedOnlyInAnotherDatabase() {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES);
      rig.target.execute(TABLES);
      String copy =
          "CREATE MATERIALIZED VIEW sales ON PREBUILT TABLE AS SELECT * FROM sales WHERE id < 9;";
      assertThatThrownBy(() -> rig.start(copy, rig.source, true))
          .hasMessageContaining("one of the source's tables that the views read");

      rig.start(copy);
      rig.await();
      assertThat(rig.target.value("SELECT COUNT(*) FROM sales")).isEqualTo("8");
      assertThat(rig.source.value("SELECT COUNT(*) FROM sales")).isEqualTo("50");
    }
  }

  @Test
  void aDropIsAllOrNothingAndReleasesTheTablesThatNothingElseReads() throws InterruptedException {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES);
      String busiest = "CREATE MATERIALIZED VIEW busiest AS SELECT MAX(n) AS n FROM visited;\n";
      rig.start(PER_SHOP + VISITED + busiest);
      rig.assertRight();
      ViewChanges changes = rig.pipeline().changes();
      rig.target.execute("CREATE VIEW on_top AS SELECT n FROM busiest");

      assertThatThrownBy(() -> changes.drop(List.of("per_shop", "visited"), false))
          .hasMessageContaining("since busiest reads it");
      assertThatThrownBy(() -> changes.drop(List.of("per_shop", "busiest"), false))
          .hasMessageContaining("on_top");
      assertThatThrownBy(() -> changes.drop(List.of("per_shop", "nothing"), false))
          .hasMessageContaining("no view named nothing");
      rig.source.execute("DELETE FROM sales WHERE id > 9; INSERT INTO visits VALUES ('s1')");
      rig.assertRight();

      rig.target.execute("DROP VIEW on_top");
      assertThat(changes.drop(List.of("visited", "busiest"), false))
          .map(Step::subject)
          .containsExactly("public.visits");
      changes.drop(List.of("per_shop"), true);
      assertThat(rig.target.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
          .containsExactly(List.of("per_shop"));
      assertThat(rig.source.rows("TABLE pg_publication_tables")).isEmpty();
      assertThat(rig.pipeline().monitor().status().views()).isEmpty();

      rig.source.execute("DELETE FROM sales WHERE id > 5; INSERT INTO visits VALUES ('s9')");
      rig.apply(with(PER_SHOP, "ON PREBUILT TABLE") + VISITED);
      rig.assertRight();
    }
  }
}
