package io.freshet.mysql.source;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Snapshot;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.jdbc.ResultColumns;
import io.freshet.jdbc.SharedConnection;
import io.freshet.mysql.Connections;
import io.freshet.mysql.binlog.Place;
import io.freshet.mysql.value.Results;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A connection's consistent snapshot. */
class MysqlSnapshot implements Snapshot {
  private static final int FETCH_ROWS = 64;

  /** A table is newer than the snapshot. */
  private static final int DEFINITION_CHANGED = 1412;

  /** No privilege on a table, which a query may yet read through a view. */
  private static final Set<Integer> DENIED = Set.of(1142, 1143);

  final Server server;
  final Migrations migrations;
  private final Connection connection;
  private final long rank;
  private final long order;
  private final Instant time;
  private volatile boolean closed;

  /**
   * Takes over a connection whose snapshot shows all that lies before a rank.
   *
   * @param since a place before every migration that the snapshot is older than
   */
  MysqlSnapshot(Server server, Connection connection, long rank, Place since) throws SQLException {
    this.server = server;
    this.migrations = new Migrations(server, since);
    this.connection = connection;
    this.rank = rank;
    this.order = server.timeline().cut(rank);
    SharedConnection.execute(connection, "SAVEPOINT unlocked");
    stopClock(connection);
    this.time = Server.now(connection);
  }

  @Override
  public final boolean includes(long transaction) {
    return transaction < 0 ? -transaction <= order : transaction < rank;
  }

  @Override
  public final Instant time() {
    return time;
  }

  @Override
  public final void query(String sql, List<Column> columns, Duration timeout, Consumer<Row> rows) {
    // Describing it also proves that the text is one query.
    ResultColumns.requireUnchanged(columns, server.catalog().describe(sql), Dialect.MYSQL);
    boolean ambiguous =
        columns.stream().anyMatch(MysqlSnapshot::isBits)
            || (columns.stream().anyMatch(MysqlSnapshot::isInstant)
                && !server.catalog().timeZone().equals("UTC"));
    long millis = Math.max(1, Math.min(TimeUnit.MILLISECONDS.convert(timeout), Integer.MAX_VALUE));
    List<TableName> tables = server.catalog().relationsRead(sql);
    Optional<FreshetException> rejection =
        call(
            "run a query",
            unused -> {
              try {
                settle("@@global.time_zone", millis);
                Optional<TableName> replaced = lockAndFindReplaced(tables);
                if (replaced.isPresent()) {
                  return Optional.of(Migrations.fault(replaced.get()));
                }
                stream(ambiguous ? inNumbers(sql, columns) : sql, columns, rows);
                return Optional.empty();
              } catch (SQLException e) {
                FreshetException fault = server.catalog().rejection(e, sql);
                if (closed
                    || (fault instanceof RetriableException
                        && e.getErrorCode() != DEFINITION_CHANGED)) {
                  throw e;
                }
                return Optional.of(fault);
              }
            });
    if (rejection.isPresent()) {
      throw rejection.get();
    }
  }

  @Override
  public final void close() {
    closed = true;
    SharedConnection.discard(connection);
  }

  final boolean isClosed() {
    return closed;
  }

  final long order() {
    return order;
  }

  /**
   * Does some work, then lets go of its tables, so that the application's migrations need not wait
   * for the rest. Work that throws closes the snapshot.
   */
  final synchronized <T> T call(String action, SharedConnection.Work<T> work) {
    boolean succeeded = false;
    try {
      T result = work.run(connection);
      settle("'+00:00'", 0);
      SharedConnection.execute(connection, "ROLLBACK TO SAVEPOINT unlocked");
      succeeded = true;
      return result;
    } catch (SQLException e) {
      throw server
          .connections()
          .translate(action, closed ? new SQLException("the snapshot is closed", "08003", e) : e);
    } finally {
      if (!succeeded) {
        close();
      }
    }
  }

  /**
   * A statement is not closed after a consumer's fault, since that would first read all its rows.
   */
  final void stream(String sql, List<Column> columns, Consumer<Row> rows) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    statement.setFetchSize(FETCH_ROWS);
    ResultSet result = statement.executeQuery();
    while (result.next()) {
      rows.accept(Results.row(result, columns));
    }
    // The driver ends a result without a fault when its connection is aborted.
    if (closed) {
      throw new SQLException("the snapshot is closed", "08003");
    }
    statement.close();
  }

  /** The server would read an older table that has taken another's name, and not complain. */
  private Optional<TableName> lockAndFindReplaced(List<TableName> tables) throws SQLException {
    for (TableName table : tables) {
      try {
        SharedConnection.execute(
            connection, "SELECT 1 FROM " + Connections.quoteIdentifier(table) + " LIMIT 0");
      } catch (SQLException e) {
        if (!DENIED.contains(e.getErrorCode())) {
          throw e;
        }
      }
    }
    migrations.catchUp();
    return tables.stream().filter(migrations::replace).findFirst();
  }

  private void settle(String zone, long timeoutMillis) throws SQLException {
    SharedConnection.execute(
        connection,
        "SET time_zone = "
            + zone
            + ", "
            + (server.catalog().isMariaDb()
                ? "max_statement_time = " + BigDecimal.valueOf(timeoutMillis, 3)
                : "max_execution_time = " + timeoutMillis));
  }

  private static void stopClock(Connection connection) throws SQLException {
    try {
      SharedConnection.execute(connection, "SET timestamp = UNIX_TIMESTAMP(NOW(6))");
    } catch (SQLException e) {
      // Under MariaDB's secure_timestamp, each query reads the clock for itself.
      if (e.getErrorCode() != 1227 && e.getErrorCode() != 1290) {
        throw e;
      }
    }
  }

  /**
   * A local time is ambiguous when clocks go back, and an expression's bits may be sent as digits.
   */
  private static String inNumbers(String sql, List<Column> columns) {
    StringJoiner names = new StringJoiner(", ");
    StringJoiner values = new StringJoiner(", ");
    for (int i = 0; i < columns.size(); i++) {
      names.add("c" + i);
      values.add(
          (isInstant(columns.get(i))
                  ? "IF(YEAR(#) = 0, 0, UNIX_TIMESTAMP(#))"
                  : isBits(columns.get(i)) ? "CAST(# AS UNSIGNED)" : "#")
              .replace("#", "c" + i));
    }
    return "WITH _freshet_result (%s) AS (%s\n) SELECT %s FROM _freshet_result"
        .formatted(names, sql, values);
  }

  private static boolean isBits(Column column) {
    return column.type().name().equals("bit");
  }

  private static boolean isInstant(Column column) {
    return column.type().kind() == Type.Kind.TIMESTAMPTZ;
  }
}
