package io.freshet.pipeline;

import static io.freshet.pipeline.Shop.PER_PART;
import static io.freshet.pipeline.Shop.PER_SHOP;
import static io.freshet.pipeline.Shop.TABLES;
import static io.freshet.pipeline.Shop.VISITED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewState;
import io.freshet.testing.LongTest;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The whole pipeline on real servers, through the events of its life. */
class PipelineTest {
  @TempDir Path folder;

  @Test
  void aViewThatCannotBeKeptIsHeldAloneAndHeals() {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES);
      rig.start(PER_SHOP + PER_PART + VISITED);
      rig.assertRight();

      rig.source.execute("UPDATE sales SET amount = 1000 WHERE id = 1");
      rig.source.execute("UPDATE sales SET parts = 0, amount = 77 WHERE id = 2");
      rig.assertRight("per_shop");
      assertFailed(rig, "per_part", "division by zero");
      rig.source.execute("DELETE FROM sales WHERE id = 3");
      rig.start(PER_SHOP + PER_PART + VISITED);
      rig.assertRight("per_shop");
      assertThat(rig.target.value("SELECT COUNT(*) FROM per_part")).isEqualTo("50");
      rig.source.execute("UPDATE sales SET parts = 7 WHERE id = 2");
      rig.assertRight();

      rig.target.execute("ALTER TABLE per_shop ADD CONSTRAINT modest CHECK (amount < 5000)");
      rig.source.execute("UPDATE sales SET amount = 9000 WHERE id = 4");
      rig.assertRight("per_part");
      assertFailed(rig, "per_shop", "modest");
      rig.target.execute("ALTER TABLE per_shop DROP CONSTRAINT modest");
      rig.assertRight();
    }
  }

  @Test
  void aChangedFileKeepsWhatIsTheSameAndFillsTheRest() {
    try (Rig rig = new Rig(folder, 3)) {
      rig.source.execute(TABLES);
      rig.start(PER_SHOP + PER_PART);
      rig.assertRight();
      rig.target.execute("CREATE VIEW on_top AS SELECT id FROM per_part");
      long kept = rig.generation("per_shop");
      rig.stop();

      rig.source.execute("UPDATE sales SET amount = amount + 1; INSERT INTO visits VALUES ('s3')");
      rig.start(PER_SHOP + PER_PART.replace("sales", "sales WHERE id > 10") + VISITED);
      rig.source.execute("DELETE FROM sales WHERE id % 7 = 0; INSERT INTO visits VALUES ('s3')");
      rig.assertRight();
      assertThat(rig.generation("per_shop")).isEqualTo(kept);
      assertThat(rig.target.value("SELECT COUNT(*) FROM on_top")).isEqualTo("34");

      rig.start(VISITED);
      rig.source.execute("DELETE FROM sales");
      rig.assertRight();
      assertThat(rig.status("per_shop").state()).isEqualTo(ViewState.ORPHANED);
      assertThat(rig.target.value("SELECT COUNT(*) FROM per_shop")).isEqualTo("3");
      assertThat(rig.source.rows("SELECT tablename FROM pg_publication_tables"))
          .containsExactly(List.of("visits"));
    }
  }

  @Test
  void migrationsAreFollowedOrFailOnlyTheViewsThatTheyBreak() {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES);
      rig.source.execute("CREATE VIEW big_sales AS SELECT id FROM sales WHERE id > 40");
      String big = "CREATE MATERIALIZED VIEW big AS SELECT id FROM big_sales;";
      rig.start(PER_SHOP + PER_PART + VISITED + big, rig.target, false);
      rig.assertRight();
      long first = rig.generation("per_shop");

      rig.source.execute(
          "ALTER TABLE sales ADD extra int DEFAULT 5; UPDATE sales SET amount = 2 WHERE id = 9");
      rig.assertRight();
      assertThat(rig.generation("per_shop")).isEqualTo(first);

      rig.source.execute("ALTER TABLE sales DROP spare; UPDATE sales SET amount = 3 WHERE id = 9");
      rig.source.execute("ALTER TABLE sales ALTER amount TYPE bigint USING amount * 2");
      rig.assertRight();

      rig.source.execute(
          "ALTER TABLE sales RENAME parts TO pieces; DELETE FROM sales WHERE id = 9");
      rig.assertRight("per_shop");
      assertFailed(rig, "per_part", "parts");
      rig.source.execute("ALTER TABLE sales RENAME pieces TO parts");
      rig.assertRight();

      rig.source.execute(
          "CREATE OR REPLACE VIEW big_sales AS SELECT id FROM sales WHERE amount > 60");
      rig.assertRight();

      rig.source.execute("ALTER TABLE visits REPLICA IDENTITY DEFAULT");
      assertFailed(rig, "visited", "REPLICA IDENTITY FULL");
      rig.source.execute("UPDATE visits SET shop = 's9'");
      rig.source.execute("ALTER TABLE visits REPLICA IDENTITY FULL");
      rig.assertRight();
    }
  }

  @Test
  void aLostSlotOrANewTargetIsFilledAgain() {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES);
      rig.start(PER_SHOP + VISITED);
      rig.assertRight();
      rig.stop();

      await()
          .atMost(Rig.PATIENCE)
          .ignoreExceptions()
          .untilAsserted(
              () -> rig.source.execute("SELECT pg_drop_replication_slot('" + rig.name() + "')"));
      rig.source.execute("DELETE FROM sales WHERE shop = 's1'");
      rig.start(PER_SHOP + VISITED);
      rig.assertRight();

      // The source as its own target: the sink's commits must not count as changes.
      rig.start(PER_SHOP + VISITED, rig.source, true);
      rig.await();
      assertThat(rig.source.rows("SELECT shop, amount FROM per_shop ORDER BY 1"))
          .isEqualTo(rig.source.rows("SELECT shop, SUM(amount) FROM sales GROUP BY 1 ORDER BY 1"));
    }
  }

  @Test
  @LongTest
  void readersSeeOnlyWholeTransactionsThroughCutConnectionsAndHugeOnes() throws Exception {
    String views =
        """
        CREATE MATERIALIZED VIEW copied AS SELECT id, balance, memo FROM accounts;
        CREATE MATERIALIZED VIEW per_branch AS SELECT id % 9 AS branch, SUM(balance) AS money FROM accounts GROUP BY 1;
        CREATE MATERIALIZED VIEW total AS SELECT SUM(balance) AS money FROM accounts;
        """;
    try (Rig rig = new Rig(folder, 2)) {
      // Wide rows, so that one update of all outgrows both capture's buffer and the sink's.
      rig.source.execute(
          """
          CREATE TABLE accounts (id int PRIMARY KEY, balance int, memo text);
          INSERT INTO accounts SELECT n, 0, repeat(md5(n::text), 40) FROM generate_series(0, 19999) n""");
      rig.start(views);
      rig.await();
      String sums =
          "SELECT (SELECT SUM(balance) FROM copied), (SELECT SUM(money) FROM per_branch), money,"
              + " (SELECT COUNT(*) FROM copied) FROM total";
      for (int round = 1; round <= 3; round++) {
        rig.source.execute(
            "UPDATE accounts SET balance = balance + CASE WHEN id < 10000 THEN 1 ELSE -1 END");
        String cutOff = round == 1 ? rig.source.name() : rig.target.name();
        for (int reads = 0;
            !String.valueOf(round)
                .equals(rig.target.value("SELECT balance FROM copied WHERE id = 0"));
            reads++) {
          assertThat(rig.target.rows(sums)).containsExactly(List.of("0", "0", "0", "20000"));
          assertThat(reads).as("reads before the transaction arrives").isLessThan(5_000);
          if (reads == 5 && round == 3) {
            rig.start(views);
          } else if (reads == 5) {
            rig.source.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name ~* 'freshet' AND datname = '"
                    + cutOff
                    + "'");
          }
          Thread.sleep(20);
        }
      }
      rig.assertRight();
    }
  }

  private static void assertFailed(Rig rig, String view, String cause) {
    assertThatThrownBy(() -> rig.await(view))
        .isInstanceOfSatisfying(
            FreshetException.class,
            error -> assertThat(error.code()).isEqualTo(ErrorCode.VIEW_FAILED));
    assertThat(rig.status(view).error()).contains(cause);
  }
}
