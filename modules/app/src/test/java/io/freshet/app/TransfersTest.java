package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.pipeline.Parts;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.testing.LongTest;
import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.MysqlServer.Flavor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.opentest4j.TestAbortedException;

/**
 * Money moves while Freshet and its broker are killed. Readers of each target check every state
 * that they see.
 */
@LongTest
class TransfersTest extends OnSite {
  private static final int KILLS = 2;
  private static final int STATES_BETWEEN_KILLS = 8;

  /**
   * A target, and its reader's way in.
   *
   * @param exclusive whether a reader and Freshet keep each other out
   */
  private record Destination(String url, Bank.Door door, boolean exclusive, AtomicLong states) {
    Destination(String url, Bank.Door door, boolean exclusive) {
      this(url, door, exclusive, new AtomicLong());
    }

    Connection open() {
      return Awaitility.await()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(30))
          .atMost(FreshetProcess.PATIENCE)
          .ignoreExceptionsMatching(
              fault -> exclusive && String.valueOf(fault.getMessage()).contains("lock"))
          .until(door::open, Objects::nonNull);
    }
  }

  private final AtomicBoolean going = new AtomicBoolean(true);
  private final Parts databases = new Parts();

  @AfterEach
  void dropDatabases() {
    databases.close();
  }

  @Test
  void fromPostgresqlIntoEveryTargetAtOnce() throws Exception {
    Path sqlite = folder.resolve("views.db");
    Path duckdb = folder.resolve("views.duckdb");
    Properties readOnly = new Properties();
    readOnly.setProperty("duckdb.read_only", "true");
    List<Destination> targets = new ArrayList<>();
    targets.add(new Destination(target.url(), target::connect, false));
    targets.add(
        new Destination(
            "sqlite:" + sqlite,
            () -> DriverManager.getConnection("jdbc:sqlite:" + sqlite + "?busy_timeout=60000"),
            false));
    targets.add(
        new Destination(
            "duckdb:" + duckdb,
            () -> DriverManager.getConnection("jdbc:duckdb:" + duckdb, readOnly),
            true));
    for (Flavor flavor : Flavor.values()) {
      try {
        MysqlDatabase database = databases.add(MysqlServer.shared(flavor).createDatabase());
        targets.add(new Destination(database.url(), database::connect, false));
      } catch (TestAbortedException noServer) {
        // That has been said, and the other targets are still worth the test.
      }
    }
    survive(new Bank(source::connect, false), source.url(), targets);
  }

  @ParameterizedTest
  @EnumSource
  void intoPostgresqlFrom(Flavor flavor) throws Exception {
    MysqlDatabase database = databases.add(MysqlServer.shared(flavor).createDatabase());
    survive(
        new Bank(database::connect, true),
        database.url(),
        List.of(new Destination(target.url(), target::connect, false)));
  }

  private void survive(Bank bank, String sourceUrl, List<Destination> targets) throws Exception {
    Files.writeString(folder.resolve("views.sql"), Bank.viewsFile());
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "run",
                "views.sql",
                "--name",
                source.name(),
                "--source",
                sourceUrl,
                "--replicate",
                Bank.REPLICATED));
    targets.forEach(each -> arguments.addAll(List.of("--target", each.url())));

    List<Future<Long>> work = new ArrayList<>();
    FreshetProcess run;
    try {
      work.add(Outcomes.inBackground("writer", () -> bank.transfer(going::get)));
      run = site.start(arguments.toArray(String[]::new));
      run.catchUp();
      targets.forEach(each -> work.add(Outcomes.inBackground("reader", () -> read(each))));
      for (int kills = 0; kills < KILLS; kills++) {
        awaitStates(run, targets, work);
        run.kill();
        run = site.start(arguments.toArray(String[]::new));
        run.catchUp();
      }
      awaitStates(run, targets, work);
      assertThat(run.call("verify", "--json").succeeded().entries("/views", "outcome"))
          .hasSize(3 * targets.size())
          .containsOnly("equal");
    } finally {
      going.set(false);
    }
    for (Future<Long> each : work) {
      assertThat(each.get()).isPositive();
    }

    run.catchUp();
    for (Destination each : targets) {
      try (Connection connection = each.open()) {
        assertThat(Bank.audit(connection)).as(each.url()).isEqualTo(work.get(0).get());
        bank.assertRight(connection);
      }
    }
  }

  /** Each kill comes while transfers flow, after every reader has seen enough distinct states. */
  private static void awaitStates(
      FreshetProcess run, List<Destination> targets, List<Future<Long>> work) throws Exception {
    targets.forEach(each -> each.states().set(0));
    run.awaitWhileRunning(
        () ->
            work.stream().anyMatch(Future::isDone)
                || targets.stream().allMatch(each -> each.states().get() >= STATES_BETWEEN_KILLS));
    for (Future<Long> each : work) {
      if (each.isDone()) {
        throw new AssertionError("ended early, with " + each.get());
      }
    }
  }

  /** Returns the transfers that the last state shows. */
  private long read(Destination destination) throws SQLException, InterruptedException {
    long last = 0;
    while (going.get()) {
      try (Connection connection = destination.open()) {
        do {
          long transfers = Bank.audit(connection);
          assertThat(transfers)
              .as("the transfers in " + destination.url())
              .isGreaterThanOrEqualTo(last);
          destination.states().addAndGet(transfers > last ? 1 : 0);
          last = transfers;
          Thread.sleep(15);
        } while (going.get() && !destination.exclusive());
      }
      Thread.sleep(300);
    }
    return last;
  }
}
