package io.freshet.postgres.source;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Snapshot;
import io.freshet.core.value.Dialect;
import io.freshet.jdbc.ResultColumns;
import io.freshet.jdbc.SharedConnection.Work;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import io.freshet.postgres.catalog.Descriptions;
import io.freshet.postgres.catalog.StartingSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.util.PSQLException;

/**
 * A read-only transaction on a snapshot that another session exported. It begins after the export,
 * so its {@code now()} is later than every commit that it shows.
 */
class PostgresSnapshot implements Snapshot {
  private final Connections connections;
  private final Session present;
  private final Connection connection;
  private final String dateStyle;
  private final Instant time;
  private final long firstRunning;
  private final long firstUnstarted;
  private final long[] running;

  private @Nullable UserSettings settings;
  private volatile boolean busy;
  private volatile boolean closed;

  /**
   * Imports a snapshot, whose exporter may end afterwards.
   *
   * @param present shows the catalog as it is now
   */
  PostgresSnapshot(Connections connections, Session present, String exported) throws SQLException {
    this.connections = connections;
    this.present = present;
    connection = connections.open(Map.of("preferQueryMode", "extended"));
    String[] parts;
    try {
      // With row security off, a policy that would hide rows is an error. The driver would keep
      // every notice that a function raises.
      Session.execute(
          connection,
          "SET row_security = off; SET lock_timeout = '60s'; SET client_min_messages = error");
      endWithClient(connection);
      dateStyle = StartingSettings.adoptDateOrder(connection);
      Session.execute(connection, "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY");
      Session.execute(connection, "SET TRANSACTION SNAPSHOT " + Connections.quoteLiteral(exported));
      parts =
          Session.query(connection, "SELECT pg_current_snapshot()::text", row -> row.getString(1))
              .get(0)
              .split(":", -1);
      time =
          Session.query(connection, "SELECT now()", row -> row.getObject(1, OffsetDateTime.class))
              .get(0)
              .toInstant();
      Session.execute(connection, "SAVEPOINT unlocked");
    } catch (SQLException e) {
      Session.discard(connection);
      throw e;
    }
    firstRunning = Long.parseLong(parts[0]);
    firstUnstarted = Long.parseLong(parts[1]);
    running =
        Arrays.stream(parts[2].split(",", -1))
            .filter(id -> !id.isEmpty())
            .mapToLong(Long::parseLong)
            .sorted()
            .toArray();
  }

  /** The database as it is now. */
  static PostgresSnapshot take(Connections connections, Session present) {
    try (Connection exporter = connections.open(Map.of("socketTimeout", "120"))) {
      exporter.setAutoCommit(false);
      String exported =
          Session.query(exporter, "SELECT pg_export_snapshot()", row -> row.getString(1)).get(0);
      return new PostgresSnapshot(connections, present, exported);
    } catch (SQLException e) {
      throw connections.translate("take a snapshot", e);
    }
  }

  /** Both the snapshot and the stream give ids of 64 bits, which do not wrap around. */
  @Override
  public final boolean includes(long transaction) {
    return transaction < firstRunning
        || (transaction < firstUnstarted && Arrays.binarySearch(running, transaction) < 0);
  }

  @Override
  public final Instant time() {
    return time;
  }

  @Override
  public final void query(String sql, List<Column> columns, Duration timeout, Consumer<Row> rows) {
    Optional<RuntimeException> fault =
        call(
            "run a query",
            unused -> {
              try {
                run(sql, columns, timeout, rows);
                return rewritten().map(PostgresSnapshot::changed);
              } catch (Refused e) {
                return Optional.of(e.rejection);
              } catch (PSQLException e) {
                // Whatever its code, it is the query's own error if the session outlives it,
                // unless the server has run out of disk or memory.
                if (closed
                    || e.getServerErrorMessage() == null
                    || String.valueOf(e.getSQLState()).matches("53[12]00")) {
                  throw e;
                }
                return Optional.of(Descriptions.complaint(e, ""));
              }
            });
    if (fault.isPresent()) {
      throw fault.get();
    }
  }

  @Override
  public final void close() {
    closed = true;
    if (busy) {
      Connections.cancel(connection);
    }
    Session.discard(connection);
  }

  final boolean isClosed() {
    return closed;
  }

  /**
   * Does some work, then undoes its settings and lets go of its tables, so that the application's
   * migrations need not wait for the rest. Work that throws closes the snapshot.
   */
  final synchronized <T> T call(String action, Work<T> work) {
    busy = true;
    try {
      T result = work.run(connection);
      Session.execute(connection, "ROLLBACK TO unlocked");
      busy = false;
      return result;
    } catch (SQLException e) {
      throw connections.translate(action, e);
    } finally {
      if (busy) {
        close();
        busy = false;
      }
    }
  }

  /** Streams the rows of a query, which must spell its values as {@code ValueText} does. */
  final void copy(String query, List<Column> columns, Consumer<Row> rows) throws SQLException {
    CopyOut copy =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyOut("COPY (" + query + "\n) TO STDOUT");
    CopyLines lines = new CopyLines(columns);
    for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
      rows.accept(lines.parse(line));
    }
  }

  /** A table that we have locked, and that does not show the snapshot's rows. */
  final Optional<String> rewritten() throws SQLException {
    return LockedTables.changedSinceSnapshot(connection, present);
  }

  static RuntimeException changed(String table) {
    return new RetriableException(
        ErrorCode.SOURCE_FAILED,
        table + " was truncated, altered or dropped just before it was read",
        "Read it from a new snapshot.",
        null);
  }

  private void run(String sql, List<Column> columns, Duration timeout, Consumer<Row> rows)
      throws SQLException {
    if (settings == null) {
      settings = new UserSettings(StartingSettings.timeZone(connections), dateStyle);
    }
    long began = System.nanoTime();
    limit(timeout);
    requireColumns(sql, columns);
    String query = settings.adopt(connection, sql, columns);
    limit(timeout.minusNanos(System.nanoTime() - began));
    copy(query, columns, rows);
    Session.execute(connection, "SET LOCAL statement_timeout = 0");
  }

  /** This also proves that the text is one query, and locks what its columns depend on. */
  private void requireColumns(String sql, List<Column> columns) throws SQLException {
    try {
      ResultColumns.requireUnchanged(
          columns, Descriptions.describe(connection, sql), Dialect.POSTGRESQL);
    } catch (QueryRejectedException e) {
      throw new Refused(e);
    }
  }

  private void limit(Duration time) throws SQLException {
    long millis = Math.max(1, Math.min(TimeUnit.MILLISECONDS.convert(time), Integer.MAX_VALUE));
    Session.execute(connection, "SET LOCAL statement_timeout = " + millis);
  }

  /** Ends a query whose client is gone, on the platforms where the server can tell. */
  private static void endWithClient(Connection connection) throws SQLException {
    try {
      Session.execute(connection, "SET client_connection_check_interval = '1s'");
    } catch (SQLException e) {
      if (!"22023".equals(e.getSQLState())) {
        throw e;
      }
    }
  }

  /** Tells our own rejection from one that the rows' consumer throws in the middle of a COPY. */
  private static final class Refused extends SQLException {
    private final QueryRejectedException rejection;

    Refused(QueryRejectedException rejection) {
      this.rejection = rejection;
    }
  }
}
