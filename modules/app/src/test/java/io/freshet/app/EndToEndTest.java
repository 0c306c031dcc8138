package io.freshet.app;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.error.ErrorCode;
import io.freshet.testing.KafkaServer;
import io.freshet.testing.Oracle;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.SqlCase;
import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole processes, on real servers. */
class EndToEndTest {
  static final String LEFT_BEHIND =
      """
      SELECT slot_name FROM pg_replication_slots WHERE database = current_database()
      UNION ALL SELECT pubname FROM pg_publication""";

  @TempDir Path folder;
  private final TestDatabase source = PostgresServer.shared().createDatabase();
  private final TestDatabase target = PostgresServer.shared().createDatabase();

  @AfterEach
  void dropDatabases() {
    source.close();
    target.close();
  }

  @Test
  void viewsStayRightThroughAKillOnTheEmbeddedBroker() throws Exception {
    configure("");
    followSums("run", "--prepare-source");
  }

  @Test
  void viewsStayRightThroughAKillOnAnOutsideBrokerWithThreePartitions() throws Exception {
    configure("");
    followSums(
        "run", "--prepare-source", "--kafka", KafkaServer.shared().address(), "--partitions", "3");
    assertThat(folder.resolve("freshet-data/kafka")).doesNotExist();
  }

  @Test
  void aChangedFileTakesEffectAtTheNextStartAndStatusAndWaitTellHowViewsStand() throws Exception {
    configure("kafka:\n  bootstrap.servers: " + KafkaServer.shared().address());
    source.execute(
        """
        CREATE TABLE boats (id int PRIMARY KEY, seats int);
        CREATE TABLE trips (id int PRIMARY KEY, miles int);
        INSERT INTO boats VALUES (1, 2), (2, 4);
        INSERT INTO trips VALUES (1, 30)""");
    SqlCase.View kept = new SqlCase.View("kept", "SELECT id, 12 / seats AS share FROM boats");
    List<SqlCase.View> first =
        write(
            kept,
            new SqlCase.View("changed", "SELECT SUM(seats) AS seats FROM boats"),
            new SqlCase.View("dropped", "SELECT COUNT(*) AS n FROM boats"));
    try (FreshetProcess once = new FreshetProcess(folder, "run", "--once")) {
      assertThat(once.end().succeeded().out()).isEmpty();
    }
    assertRight(first, "after run --once");

    source.execute("INSERT INTO boats VALUES (3, 6)");
    List<SqlCase.View> second =
        write(
            kept,
            new SqlCase.View(
                "changed", "SELECT seats > 2 AS big, COUNT(*) AS n FROM boats GROUP BY 1"),
            new SqlCase.View("added", "SELECT SUM(miles) AS miles FROM trips"));
    try (FreshetProcess run = new FreshetProcess(folder, "run")) {
      run.catchUp();
      assertRight(second, "after the file changed");
      assertThat(target.value("SELECT n FROM dropped")).isEqualTo("2");
      assertThat(run.call("status", "--json").succeeded().views("state"))
          .containsOnly(
              entry("kept", "live"),
              entry("changed", "live"),
              entry("added", "live"),
              entry("dropped", "orphaned"));
      assertThat(run.call("status").succeeded().out())
          .containsPattern("(?m)^kept +live +\\d+ ms +\\d{4}-");

      theManualsRoutesAnswer(run);
      waitTakesOnlyViewsThatAreKept(run);
      waitTimesOutWhileTheTargetIsHeld(run);
      waitFailsWithAFailedViewUntilItsRowIsMended(run);
      aSecondInstanceLeavesTheSlotAlone();

      run.catchUp();
      assertRight(second, "at the end");
      assertThat(
              run.terminate().succeeded().err()
                  + Files.readString(folder.resolve("freshet-data/freshet.log")))
          .contains("postgres:***@")
          .doesNotContain("postgres:postgres@");
    }
  }

  @Test
  void aSignalWhileTheSlotIsBeingMadeEndsTheStartAndLeavesNothing() throws Exception {
    configure("kafka: " + KafkaServer.shared().address());
    source.execute("CREATE TABLE boats (id int PRIMARY KEY)");
    write(new SqlCase.View("fleet", "SELECT COUNT(*) AS n FROM boats"));
    // A new slot waits for every open transaction that has written, and this one outlives it.
    try (Connection writer = begin(source, "INSERT INTO boats VALUES (1)");
        FreshetProcess run = new FreshetProcess(folder, "run")) {
      run.awaitWhileRunning(() -> source.rows(LEFT_BEHIND).size() == 2);
      assertThat(run.terminate().succeeded().err()).doesNotContain("error", "warning");
      assertThat(source.rows(LEFT_BEHIND)).isEmpty();
      writer.rollback();
    }
  }

  @Test
  void aSignalWhileKafkaIsSilentEndsRunOnceAsNotDone() throws Exception {
    source.execute("CREATE TABLE boats (id int PRIMARY KEY)");
    write(new SqlCase.View("fleet", "SELECT COUNT(*) AS n FROM boats"));
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      configure("kafka: 127.0.0.1:" + silent.getLocalPort());
      silent.setSoTimeout((int) FreshetProcess.PATIENCE.toMillis());
      try (FreshetProcess run = new FreshetProcess(folder, "run", "--once");
          Socket unused = silent.accept()) {
        run.terminate().failed(ErrorCode.STOPPED);
      }
    }
    assertThat(source.rows(LEFT_BEHIND)).isEmpty();
  }

  @Test
  void theDemoChecksItsViewsAndCleansUp() throws Exception {
    try (FreshetProcess demo = new FreshetProcess(folder, "demo", "--seconds", "1")) {
      assertThat(demo.end().succeeded().out())
          .contains(
              "psql postgresql://", "by_region", "All 3 views equal PostgreSQL's own answers.")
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
      assertRight(sums.views(), "after the first load");
      for (SqlCase.Step step : sums.steps()) {
        if (step.whileDown()) {
          run.kill();
        }
        source.execute(step.sql());
        if (step.whileDown()) {
          run = new FreshetProcess(folder, command);
        }
        run.catchUp();
        assertRight(sums.views(), step.title());
      }
      run.terminate().succeeded();
    } finally {
      run.kill();
    }
  }

  private static void theManualsRoutesAnswer(FreshetProcess run) throws Exception {
    for (List<String> row : Manual.table("API")) {
      String[] route = row.get(0).split(" ", 2);
      HttpRequest request =
          HttpRequest.newBuilder(URI.create("http://" + run.address() + route[1]))
              .version(HttpClient.Version.HTTP_1_1)
              .method(route[0], HttpRequest.BodyPublishers.noBody())
              .build();
      String body =
          HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
      assertThat(new Outcome(0, body, "").views("state")).containsEntry("kept", "live");
    }
  }

  private static void waitTakesOnlyViewsThatAreKept(FreshetProcess run) throws IOException {
    assertThat(run.call("wait", "added", "kept", "--json").succeeded().views("state"))
        .containsOnlyKeys("added", "kept");
    run.call("wait", "kpet").failed(ErrorCode.UNKNOWN_VIEW, "kpet", "kept, changed, added");
    run.call("wait", "dropped").failed(ErrorCode.UNKNOWN_VIEW);
  }

  private void waitTimesOutWhileTheTargetIsHeld(FreshetProcess run) throws Exception {
    try (Connection holder = begin(target, "LOCK TABLE added")) {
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

  private void aSecondInstanceLeavesTheSlotAlone() {
    Outcome.of(
            "run", folder.resolve("views.sql").toString(),
            "--config", folder.resolve("freshet.yaml").toString(),
            "--data-dir", folder.resolve("other").toString(),
            "--http", "127.0.0.1:0")
        .failed(ErrorCode.SLOT_IN_USE, "--name");
    assertThat(source.rows(LEFT_BEHIND)).hasSize(2);
  }

  private void configure(String more) throws IOException {
    Files.writeString(
        folder.resolve("freshet.yaml"),
        "source: %s\ntarget: %s\nname: %s\n%s\n"
            .formatted(source.url(), target.url(), source.name(), more));
  }

  private List<SqlCase.View> write(SqlCase.View... views) throws IOException {
    Files.writeString(folder.resolve("views.sql"), SqlCase.viewsFile(List.of(views)));
    return List.of(views);
  }

  private void assertRight(List<SqlCase.View> views, String when) {
    try (Oracle oracle = new Oracle(source, views)) {
      views.forEach(
          view ->
              assertThat(oracle.difference(view, target))
                  .as("%s, %s", view.name(), when)
                  .isEmpty());
    }
  }

  private static Connection begin(TestDatabase database, String sql) throws SQLException {
    Connection connection = database.connect();
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
    return connection;
  }
}
