package io.freshet.mysql.source;

import io.freshet.jdbc.SharedConnection;
import io.freshet.mysql.Connections;
import io.freshet.mysql.binlog.Place;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Starts a connection's snapshot at a known place in the binary log.
 *
 * <p>MariaDB tells the place. MySQL does not, so the snapshot is taken in a moment when nothing is
 * committing: the log's end is the same before and after, and no transaction is between the log and
 * the tables. Only a server that never has such a moment is made to pause.
 */
final class Alignment {
  private static final String START = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";
  private static final String XA_COMMITS = "SHOW GLOBAL STATUS LIKE 'Com_xa_commit'";

  private final Connection connection;
  private final boolean mariaDb;
  private final String statements;

  /** The connection must allow several statements at once, which keeps the moment short. */
  Alignment(Connection connection) throws SQLException {
    this.connection = connection;
    mariaDb = Connections.isMariaDb(connection);
    if (mariaDb) {
      statements =
          String.join(
              "; ",
              XA_COMMITS,
              "XA RECOVER",
              START,
              XA_COMMITS,
              "SHOW STATUS LIKE 'binlog_snapshot_%'");
    } else {
      // A transaction owns its id, or counts as anonymous, from before it is logged until it shows.
      boolean allHaveIds =
          SharedConnection.query(connection, "SELECT @@gtid_mode", row -> row.getString(1))
              .contains("ON");
      String status = Binlog.status(connection);
      statements =
          String.join(
              "; ",
              status,
              "SELECT @@global.gtid_owned",
              allHaveIds
                  ? "SELECT '', 0"
                  : "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'",
              START,
              status);
    }
  }

  /** Starts a snapshot, in place of any earlier one, and returns its place if that is certain. */
  Optional<Place> attempt() throws SQLException {
    List<List<List<String>>> results = results();
    if (mariaDb) {
      // An XA COMMIT reaches the log before the tables, and the snapshot's place does not wait for
      // it.
      List<List<String>> place = results.get(3);
      if (place.get(0).get(1).isEmpty()) {
        throw Checks.logIsOff();
      }
      return results.get(1).isEmpty() && results.get(0).equals(results.get(2))
          ? Optional.of(new Place(place.get(0).get(1), Long.parseLong(place.get(1).get(1))))
          : Optional.empty();
    }
    Place before = end(results.get(0));
    boolean still =
        results.get(1).get(0).get(0).isEmpty()
            && results.get(2).get(0).get(1).equals("0")
            && before.equals(end(results.get(3)));
    return still ? Optional.of(before) : Optional.empty();
  }

  /** What a cut that takes long is waiting for, and the remedy. */
  String obstacle() {
    return mariaDb
        ? "its prepared XA transactions to end; XA RECOVER lists them"
        : "a moment without commits; with RELOAD and PROCESS, Freshet makes one by a lock of about a second";
  }

  /** As {@link #attempt}, while MySQL's writers are held back, if we may do that without harm. */
  Optional<Place> attemptUnderLock(Connections connections) throws SQLException {
    if (mariaDb) {
      return Optional.empty();
    }
    try (Connection lock = connections.open(Map.of("socketTimeout", "30000"))) {
      // The lock would leave all statements on a table waiting for a long one, even if we gave up.
      // The first query fails without PROCESS, with which alone the second sees every session.
      SharedConnection.execute(lock, "SELECT 1 FROM information_schema.innodb_trx LIMIT 1");
      if (!SharedConnection.query(
              lock,
              "SELECT 1 FROM information_schema.processlist WHERE command IN ('Query', 'Execute') AND time > 0 AND info IS NOT NULL AND id <> CONNECTION_ID()",
              row -> true)
          .isEmpty()) {
        return Optional.empty();
      }
      // The server lets go of the lock by itself if this process freezes.
      SharedConnection.execute(lock, "SET lock_wait_timeout = 1, wait_timeout = 2");
      SharedConnection.execute(lock, "FLUSH LOCAL TABLES WITH READ LOCK");
      return attempt();
    } catch (SQLException e) {
      // No privilege, the lock's timeout, or a deadlock.
      if (Set.of(1045, 1227, 1205, 1213).contains(e.getErrorCode())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static Place end(List<List<String>> status) {
    return status.stream()
        .map(row -> new Place(row.get(0), Long.parseLong(row.get(1))))
        .findAny()
        .orElseThrow(Checks::logIsOff);
  }

  private List<List<List<String>>> results() throws SQLException {
    List<List<List<String>>> results = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      for (boolean rows = statement.execute(statements);
          rows || statement.getUpdateCount() != -1;
          rows = statement.getMoreResults()) {
        if (rows) {
          results.add(rows(statement.getResultSet()));
        }
      }
    }
    return results;
  }

  private static List<List<String>> rows(ResultSet result) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        row.add(Objects.toString(result.getString(i), ""));
      }
      rows.add(row);
    }
    return rows;
  }
}
