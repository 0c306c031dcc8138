package io.freshet.pipeline;

import static io.freshet.pipeline.Shop.PER_PART;
import static io.freshet.pipeline.Shop.PER_SHOP;
import static io.freshet.pipeline.Shop.TABLES;
import static io.freshet.pipeline.Shop.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.pipeline.logs.LogStatus;
import io.freshet.pipeline.logs.Logs;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The logs are kept for their slowest readers, and a reader that they do not cover never skips. */
class LogsTest {
  @TempDir Path folder;

  @Test
  void aTargetThatHasLeftHoldsTheLogUntilItIsReleased() throws InterruptedException {
    try (Rig rig = new Rig(folder, 1);
        TestDatabase other = PostgresServer.shared().createDatabase()) {
      rig.source.execute(TABLES);
      rig.start(PER_SHOP);
      rig.assertRight();
      long first = rig.generation("per_shop");

      LogStatus.Reader left = leave(rig, other);
      rig.start(PER_SHOP);
      rig.assertRight();
      assertThat(rig.history("per_shop", "reason"))
          .as("it caught up from the log")
          .doesNotContain("target refill");
      assertThat(rig.generation("per_shop")).isEqualTo(first);

      leave(rig, other);
      assertThatThrownBy(() -> rig.pipeline().logs().purge("nobody"))
          .hasMessageContaining("no target or group named nobody");
      assertThat(log(rig.pipeline().logs().purge(left.name()), "default").readers()).hasSize(1);
      rig.start(PER_SHOP);
      rig.assertRight();
      assertThat(rig.history("per_shop", "reason")).endsWith("target refill");
    }
  }

  @Test
  void aGroupThatLetsItsLogGrowPastTheLimitIsReleasedAndRefilled() throws InterruptedException {
    try (Rig rig = new Rig(folder, 1)) {
      rig.bounds = Rig.bounds(2, Duration.ofMinutes(5), 100_000);
      rig.source.execute(TABLES);
      rig.start(
          PER_SHOP
              + "CREATE MATERIALIZED VIEW copied REFRESH ON DEMAND AS SELECT id, spare FROM sales;");
      rig.assertRight();
      Logs logs = rig.pipeline().logs();
      rig.await();
      long end = log(logs.purge(null), "copied").endOffset();
      rig.source.execute("UPDATE sales SET amount = 0");
      rig.await();
      assertThat(log(logs.purge(null), "copied").endOffset())
          .as("after an epoch with nothing for it")
          .isEqualTo(end);

      rig.source.execute("UPDATE sales SET spare = 'small'");
      rig.await();
      LogStatus held = log(logs.purge(null), "copied");
      assertThat(held.heldBy().standing()).isEqualTo(LogStatus.Standing.ACTIVE);
      assertThat(held.oldest()).isBeforeOrEqualTo(held.newest());

      rig.source.execute(
          "INSERT INTO sales SELECT n, 's', 1, 1, md5(n::text) FROM generate_series(100, 10000) n");
      rig.await();
      assertThat(log(logs.purge(null), "copied").readers())
          .map(LogStatus.Reader::standing)
          .containsExactly(LogStatus.Standing.RELEASED);
      rig.source.execute("DELETE FROM sales WHERE id = 1");
      rig.refresh("copied");
      rig.assertShown(rig.target, "copied");
    }
  }

  @Test
  void aTargetThatIsRestoredCatchesUpOrIsRefilled() throws InterruptedException {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES);
      String views = PER_SHOP + with(PER_PART, "REFRESH COMPLETE ON DEMAND");
      rig.start(views);
      rig.assertRight();
      rig.stop();
      try (TestDatabase backup = rig.target.copy();
          TestDatabase older = rig.target.copy()) {
        rig.source.execute("UPDATE sales SET amount = 0 WHERE id < 20");
        rig.start(views);
        rig.refresh("per_part");
        rig.assertRight();

        rig.start(views, backup, true);
        rig.await();
        rig.assertRightIn(backup, "per_shop");
        rig.source.execute("DELETE FROM sales WHERE id > 40");
        rig.refresh("per_part");
        rig.assertRightIn(backup);
        for (LogStatus.Reader reader : log(rig.pipeline().logs().status(), "default").readers()) {
          if (reader.standing() == LogStatus.Standing.DEPARTED) {
            rig.pipeline().logs().purge(reader.name());
          }
        }

        rig.start(views, older, true);
        rig.assertRightIn(older);
        rig.stop();
      }
    }
  }

  /** Runs with another target for a while, and returns the reader that the first has become. */
  private static LogStatus.Reader leave(Rig rig, TestDatabase other) {
    rig.start(PER_SHOP, other, true);
    rig.source.execute("UPDATE sales SET amount = amount + 1");
    rig.assertRightIn(other);
    LogStatus.Reader left = log(rig.pipeline().logs().purge(null), "default").heldBy();
    assertThat(left.name()).endsWith(rig.target.name());
    assertThat(left.standing()).isEqualTo(LogStatus.Standing.DEPARTED);
    return left;
  }

  private static LogStatus log(List<LogStatus> logs, String name) {
    return logs.stream().filter(log -> log.name().equals(name)).findAny().orElseThrow();
  }
}
