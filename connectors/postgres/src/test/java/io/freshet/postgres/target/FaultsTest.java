package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewTable;
import io.freshet.core.target.Written;
import io.freshet.postgres.Claim;
import io.freshet.postgres.Session;
import io.freshet.testing.Link;
import io.freshet.testing.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultsTest extends TargetFixture {
  private final Generation generation = named(null, "v");

  @Test
  void aDeadlockIsNoFaultOfTheView() throws SQLException {
    database.execute("ALTER DATABASE " + database.name() + " SET deadlock_timeout = '100ms'");
    target.close();
    publish(generation, row(1, 1L, "a"), row(1, 2L, "b"));
    try (Connection user = database.connect()) {
      Session.execute(
          user, "SET deadlock_timeout = '1h'; BEGIN; SELECT FROM v WHERE id = 2 FOR UPDATE");
      CompletableFuture<Integer> waiting;
      try (TargetTransaction transaction = target.begin(checkpoint, next())) {
        transaction.apply(generation, List.of(row(-1, 1L, "a")), Instant.EPOCH);
        waiting = CompletableFuture.supplyAsync(() -> lockFirstRow(user));
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                () ->
                    !lines(
                            "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                        .isEmpty());

        assertThatThrownBy(
                () -> transaction.apply(generation, List.of(row(-1, 2L, "b")), Instant.EPOCH))
            .isInstanceOf(RetriableException.class)
            .hasMessageContaining("deadlock");
      }
      waiting.join();
    }
    assertThat(apply(generation, row(-1, 1L, "a"), row(-1, 2L, "b"))).isEqualTo(new Written(0, 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"disk_full", "io_error", "out_of_memory", "read_only_sql_transaction"})
  void aServersOwnTroubleIsNoFaultOfTheView(String condition) {
    publish(generation);
    database.execute(
        """
        CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE %s; END';
        CREATE TRIGGER trouble BEFORE INSERT ON v EXECUTE FUNCTION fail()
        """
            .formatted(condition));
    assertThatThrownBy(() -> apply(generation, row(1, 1L, "a")))
        .isInstanceOf(RetriableException.class);

    database.execute("DROP TRIGGER trouble ON v");
    assertThat(apply(generation, row(1, 1L, "a"))).isEqualTo(new Written(1, 0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCutOrSilentLinkIsNoFaultOfTheView(boolean silent) {
    publish(generation);
    try (Link link = Link.to(PostgresServer.shared().address());
        Target far =
            new PostgresTarget(
                new DatabaseUrl(link.through(database.url()) + (silent ? "?silenceTimeout=2" : "")),
                "shop")) {
      try (TargetTransaction transaction = far.begin(checkpoint, next())) {
        if (silent) {
          link.strand();
        } else {
          link.cut();
        }
        assertThatThrownBy(
                () -> transaction.apply(generation, List.of(row(1, 1L, "a")), Instant.EPOCH))
            .isInstanceOf(RetriableException.class);
      }
      link.mend();
      assertThat(far.checkpoints()).containsExactly(checkpoint);
      // The old session holds the checkpoint until it is ended.
      far.begin(checkpoint, next()).close();
    }
  }

  @Test
  void takingOverEndsOnlyOtherProcessesOfThisPipeline() throws SQLException {
    try (Connection frozen = database.connect();
        Connection stranger = database.connect();
        Target sibling = open("shop")) {
      Claim.of("writer shop", "another process").take(frozen);
      Claim.of("writer other", "another process").take(stranger);
      Session.execute(frozen, "BEGIN; SELECT FROM _freshet.checkpoint FOR UPDATE");
      String siblings =
          "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'freshet shop target' ORDER BY 1";
      sibling.checkpoints();
      List<String> ours = lines(siblings);

      target.takeOver();
      publish(generation, row(1, 1L, "a"));

      assertThat(lines(siblings)).hasSize(2).isEqualTo(ours);
      assertThat(frozen.isValid(0)).isFalse();
      assertThat(stranger.isValid(0)).isTrue();
    }
  }

  @Test
  void theGrantsAreEnoughForARoleThatHasNone() {
    String role = "writer_" + database.name();
    database.execute(
        "CREATE ROLE " + role + " LOGIN PASSWORD 'secret'; CREATE TABLE v (id int, name text)");
    List<Generation> views = List.of(with(generation, true, 0), named("Reports", "w"));
    List<ViewTable> tables = views.stream().map(Generation::table).toList();
    try (Target guest = new PostgresTarget(new DatabaseUrl(database.url(role, "secret")), "shop")) {
      assertFails(ErrorCode.PRIVILEGE_MISSING, "GRANT", () -> guest.check(tables));
      database.execute(String.join("\n", guest.grants(tables)));

      guest.check(tables);
      try (TargetTransaction transaction = guest.begin(checkpoint, next())) {
        views.forEach(view -> fill(transaction, view, false, row(1, 1L, "a")));
        transaction.commit();
      }
    }
    assertThat(lines("SELECT id FROM v UNION ALL SELECT id FROM \"Reports\".w")).hasSize(2);
  }

  private static int lockFirstRow(Connection connection) {
    try {
      return Session.execute(connection, "SELECT FROM v WHERE id = 1 FOR UPDATE");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
