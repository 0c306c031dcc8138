package io.freshet.app;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.freshet.core.error.ErrorCode;
import io.freshet.testing.KafkaServer;
import io.freshet.testing.LongTest;
import io.freshet.testing.SqlCase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Whole processes, on real servers. */
class EndToEndTest extends OnSite {
  @Test
  @LongTest
  void viewsStayRightThroughAKillOnTheEmbeddedBroker() throws Exception {
    site.configure("");
    followSums("run", "--prepare-source");
  }

  @LongTest
  @Test
  void viewsStayRightThroughAKillOnAnOutsideBrokerWithThreePartitions() throws Exception {
    site.configure("");
    followSums(
        "run", "--prepare-source", "--kafka", KafkaServer.shared().address(), "--partitions", "3");
    assertThat(folder.resolve("freshet-data/kafka")).doesNotExist();
  }

  @Test
  @LongTest
  void aChangedFileTakesEffectAtTheNextStartAndStatusAndWaitTellHowViewsStand() throws Exception {
    site.configure("kafka:\n  bootstrap.servers: " + KafkaServer.shared().address());
    source.execute(
        """
        CREATE TABLE boats (id int PRIMARY KEY, seats int);
        CREATE TABLE trips (id int PRIMARY KEY, miles int);
        INSERT INTO boats VALUES (1, 2), (2, 4);
        INSERT INTO trips VALUES (1, 30)""");
    SqlCase.View kept = new SqlCase.View("kept", "SELECT id, 12 / seats AS share FROM boats");
    write(
        kept,
        new SqlCase.View("changed", "SELECT SUM(seats) AS seats FROM boats"),
        new SqlCase.View("dropped", "SELECT COUNT(*) AS n FROM boats"));
    try (FreshetProcess once = new FreshetProcess(folder, "run", "--once")) {
      assertThat(once.end().succeeded().out()).isEmpty();
    }
    site.assertRight();

    source.execute("INSERT INTO boats VALUES (3, 6)");
    write(
        kept,
        new SqlCase.View("changed", "SELECT seats > 2 AS big, COUNT(*) AS n FROM boats GROUP BY 1"),
        new SqlCase.View("added", "SELECT SUM(miles) AS miles FROM trips"));
    try (FreshetProcess run = new FreshetProcess(folder, "run")) {
      run.catchUp();
      site.assertRight();
      assertThat(target.value("SELECT n FROM dropped")).isEqualTo("2");
      assertThat(run.call("status", "--json").succeeded().views("state"))
          .containsOnly(
              entry("kept", "live"),
              entry("changed", "live"),
              entry("added", "live"),
              entry("dropped", "orphaned"));
      assertThat(run.call("status").succeeded().out())
          .containsPattern("(?m)^kept +live +\\d+ ms +\\d{4}-");

      waitTakesOnlyViewsThatAreKept(run);
      waitTimesOutWhileTheTargetIsHeld(run);
      waitFailsWithAFailedViewUntilItsRowIsMended(run);
      anotherPipelineOfTheNameLeavesTheSlotAlone();

      run.catchUp();
      site.assertRight();
      assertThat(
              run.terminate().succeeded().err()
                  + Files.readString(folder.resolve("freshet-data/freshet.log")))
          .contains("postgres:***@")
          .doesNotContain("postgres:postgres@");
    }
  }

  @Test
  void aSignalWhileTheSlotIsBeingMadeEndsTheStartAndLeavesNothing() throws Exception {
    site.configure("kafka: " + KafkaServer.shared().address());
    source.execute("CREATE TABLE boats (id int PRIMARY KEY)");
    write(new SqlCase.View("fleet", "SELECT COUNT(*) AS n FROM boats"));
    // A new slot waits for every open transaction that has written, and this one outlives it.
    try (Connection writer = Site.begin(source, "INSERT INTO boats VALUES (1)");
        FreshetProcess run = new FreshetProcess(folder, "run")) {
      run.awaitWhileRunning(() -> source.rows(Site.LEFT_BEHIND).size() == 2);
      assertThat(run.terminate().succeeded().err()).doesNotContain("error", "warning");
      assertThat(source.rows(Site.LEFT_BEHIND)).isEmpty();
      writer.rollback();
    }
  }

  @Test
  void aSignalWhileKafkaIsSilentEndsRunOnceAsNotDone() throws Exception {
    source.execute("CREATE TABLE boats (id int PRIMARY KEY)");
    write(new SqlCase.View("fleet", "SELECT COUNT(*) AS n FROM boats"));
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      site.configure("kafka: 127.0.0.1:" + silent.getLocalPort());
      silent.setSoTimeout((int) FreshetProcess.PATIENCE.toMillis());
      try (FreshetProcess run = new FreshetProcess(folder, "run", "--once");
          Socket unused = silent.accept()) {
        run.terminate().failed(ErrorCode.STOPPED);
      }
    }
    assertThat(source.rows(Site.LEFT_BEHIND)).isEmpty();
  }

  @Test
  void theDemoChecksItsViewsAndCleansUp() throws Exception {
    try (FreshetProcess demo = new FreshetProcess(folder, "demo", "--seconds", "1")) {
      assertThat(demo.end().succeeded().out())
          .contains(
              "psql postgresql://", "by_region", "All 3 views equal PostgreSQL's own answers.")
          .containsPattern("dashboard: +http://127\\.0\\.0\\.1:\\d+/")
          .doesNotContain("\u001b");
    }
  }

  private void followSums(String... command) throws Exception {
    SqlCase sums =
        SqlCase.parse(
            "sums",
            Files.readString(Manual.ROOT.resolve("topology/src/test/resources/cases/sums.sql")));
    assertThat(sums.steps()).anyMatch(SqlCase.Step::whileDown);
    source.execute(sums.tables());
    write(sums.views().toArray(SqlCase.View[]::new));
    FreshetProcess run = new FreshetProcess(folder, command);
    try {
      run.catchUp();
      site.assertRight();
      for (SqlCase.Step step : sums.steps()) {
        if (step.whileDown()) {
          run.kill();
        }
        source.execute(step.sql());
        if (step.whileDown()) {
          run = new FreshetProcess(folder, command);
        }
        run.catchUp();
        assertThatCode(site::assertRight).as(step.title()).doesNotThrowAnyException();
      }
      run.terminate().succeeded();
    } finally {
      run.kill();
    }
  }

  private static void waitTakesOnlyViewsThatAreKept(FreshetProcess run) throws IOException {
    assertThat(run.call("wait", "added", "kept", "--json").succeeded().views("state"))
        .containsOnlyKeys("added", "kept");
    run.call("wait", "kpet").failed(ErrorCode.UNKNOWN_VIEW, "kpet", "kept, changed, added");
    run.call("wait", "dropped").failed(ErrorCode.UNKNOWN_VIEW);
  }

  private void waitTimesOutWhileTheTargetIsHeld(FreshetProcess run) throws Exception {
    try (Connection holder = Site.begin(target, "LOCK TABLE added")) {
      source.execute("INSERT INTO trips VALUES (2, 5)");
      Outcome late =
          run.call("wait", "--timeout", "300ms", "--json").failed(ErrorCode.TIMED_OUT, "--timeout");
      assertThat(late.json().at("/error/code").asText()).isEqualTo("TIMED_OUT");
      holder.rollback();
    }
    run.catchUp();
  }

  private void waitFailsWithAFailedViewUntilItsRowIsMended(FreshetProcess run) throws IOException {
    source.execute("INSERT INTO boats VALUES (4, 0)");
    run.call("wait").failed(ErrorCode.VIEW_FAILED, "kept", "division by zero");
    assertThat(run.call("wait", "changed").succeeded().out()).contains("1 view is up to date.");
    assertThat(run.call("status").succeeded().out()).contains("kept has failed: ");
    assertThat(target.value("SELECT COUNT(*) FROM kept")).isEqualTo("3");
    source.execute("UPDATE boats SET seats = 1 WHERE id = 4");
  }

  private void anotherPipelineOfTheNameLeavesTheSlotAlone() {
    Outcome.of(
            "run",
            folder.resolve("views.sql").toString(),
            "--source",
            source.url(),
            "--target",
            target.url(),
            "--name",
            source.name(),
            "--data-dir",
            folder.resolve("other").toString(),
            "--http",
            "127.0.0.1:0")
        .failed(ErrorCode.SLOT_IN_USE, "--name");
    assertThat(source.rows(Site.LEFT_BEHIND)).hasSize(2);
  }

  private void write(SqlCase.View... views) throws IOException {
    site.write(SqlCase.viewsFile(List.of(views)));
  }
}
