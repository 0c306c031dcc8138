package io.freshet.postgres.source;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import io.freshet.postgres.catalog.Relations;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.replication.LogSequenceNumber;

/** The snapshot that a new slot exported, held by a transaction of its own. */
final class SnapshotCut implements Cut {
  private static final String PARTS =
      "(SELECT ?::oid UNION SELECT relid::oid FROM pg_partition_tree(?::oid))";

  /** The snapshot shows the old row of pg_class, and the function the file that is read now. */
  private static final String REWRITTEN =
      "SELECT FROM pg_class WHERE relkind = 'r' AND relfilenode <> pg_relation_filenode(oid)"
          + " AND oid IN "
          + PARTS;

  private final Connections connections;
  private final Catalog catalog;
  private final Connection connection;
  private final Position position;
  private final long firstRunning;
  private final long firstUnstarted;
  private final long[] running;

  private SnapshotCut(
      Connections connections,
      Catalog catalog,
      Connection connection,
      Position position,
      String snapshot) {
    this.connections = connections;
    this.catalog = catalog;
    this.connection = connection;
    this.position = position;
    String[] parts = snapshot.split(":", -1);
    firstRunning = Long.parseLong(parts[0]);
    firstUnstarted = Long.parseLong(parts[1]);
    running =
        Arrays.stream(parts[2].split(",", -1))
            .filter(id -> !id.isEmpty())
            .mapToLong(Long::parseLong)
            .sorted()
            .toArray();
  }

  /**
   * Creates a slot, which waits for the transactions that are writing, and takes its snapshot.
   *
   * @param replication may be closed afterwards
   */
  static SnapshotCut create(
      Connections connections,
      Catalog catalog,
      Connection replication,
      String slot,
      boolean temporary)
      throws SQLException {
    Position position;
    String exported;
    try (Statement statement = replication.createStatement();
        ResultSet result =
            statement.executeQuery(
                "CREATE_REPLICATION_SLOT %s %s LOGICAL pgoutput EXPORT_SNAPSHOT"
                    .formatted(Connections.quoteIdentifier(slot), temporary ? "TEMPORARY" : ""))) {
      result.next();
      position =
          new Position(
              LogSequenceNumber.valueOf(result.getString("consistent_point")).asLong(), "");
      exported = result.getString("snapshot_name");
    }
    Connection connection = connections.open();
    try {
      // With row security off, a policy that would hide rows is an error.
      Session.execute(connection, "SET row_security = off; SET lock_timeout = '60s'");
      Session.execute(connection, "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY");
      Session.execute(connection, "SET TRANSACTION SNAPSHOT " + Connections.quoteLiteral(exported));
      String snapshot =
          Session.query(connection, "SELECT pg_current_snapshot()::text", row -> row.getString(1))
              .get(0);
      Session.execute(connection, "SAVEPOINT unlocked");
      return new SnapshotCut(connections, catalog, connection, position, snapshot);
    } catch (SQLException e) {
      Connections.discard(connection);
      throw e;
    }
  }

  @Override
  public Position position() {
    return position;
  }

  /** Both the snapshot and the stream give ids of 64 bits, which do not wrap around. */
  @Override
  public boolean includes(long transaction) {
    return transaction < firstRunning
        || (transaction < firstUnstarted && Arrays.binarySearch(running, transaction) < 0);
  }

  @Override
  public synchronized long estimateRows(Table table) {
    long oid = Relations.oid(table);
    try {
      long rows =
          Session.query(
                  connection,
                  "SELECT sum(CASE WHEN reltuples > 0 THEN reltuples"
                      + " ELSE pg_stat_get_live_tuples(oid) END)::bigint"
                      + " FROM pg_class WHERE relkind = 'r' AND oid IN "
                      + PARTS,
                  row -> row.getLong(1),
                  oid,
                  oid)
              .get(0);
      unlock();
      return rows;
    } catch (SQLException e) {
      throw connections.translate("size up " + table.name(), e);
    }
  }

  @Override
  public synchronized void read(Table table, Consumer<Row> rows) {
    boolean finished = false;
    try {
      String name = Connections.quoteIdentifier(table.name());
      Session.execute(connection, "LOCK TABLE " + name + " IN ACCESS SHARE MODE");
      requireUnchanged(table);
      String columns =
          table.columns().stream()
              .map(column -> Connections.quoteIdentifier(column.name()))
              .collect(Collectors.joining(", "));
      CopyOut copy =
          connection
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyOut("COPY (SELECT " + columns + " FROM " + name + ") TO STDOUT");
      CopyLines lines = new CopyLines(table.columns());
      for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
        rows.accept(lines.parse(line));
      }
      unlock();
      finished = true;
    } catch (SQLException e) {
      throw "42P01".equals(e.getSQLState())
          ? changed(table)
          : connections.translate("read " + table.name(), e);
    } finally {
      if (!finished) {
        close();
      }
    }
  }

  @Override
  public Instant time() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void query(String sql, List<Column> columns, Duration timeout, Consumer<Row> rows) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {
    Connections.discard(connection);
  }

  boolean isClosed() {
    try {
      return connection.isClosed();
    } catch (SQLException e) {
      return true;
    }
  }

  /**
   * COPY reads the table as it is now, and one that was truncated or rewritten since the snapshot
   * would seem to be empty. Our lock keeps it from changing after this.
   */
  private void requireUnchanged(Table table) throws SQLException {
    long oid = Relations.oid(table);
    boolean fits =
        Session.query(connection, REWRITTEN, row -> true, oid, oid).isEmpty()
            && catalog
                .relation(table.name().schema(), table.name().name())
                .filter(relation -> relation instanceof Table now && covers(now, table))
                .isPresent();
    if (!fits) {
      throw changed(table);
    }
  }

  private static boolean covers(Table now, Table wanted) {
    return Relations.oid(now) == Relations.oid(wanted)
        && wanted.columns().stream()
            .allMatch(
                column -> {
                  int place = now.indexOf(column.name());
                  return place >= 0
                      && now.columns().get(place).type().sql().equals(column.type().sql());
                });
  }

  /** Lets go of the tables, so that the application's migrations need not wait for the rest. */
  private void unlock() throws SQLException {
    Session.execute(connection, "ROLLBACK TO unlocked");
  }

  private static RetriableException changed(Table table) {
    return new RetriableException(
        ErrorCode.SOURCE_FAILED,
        table.name() + " was truncated, altered or dropped just before it was read",
        "Read it from a new snapshot.",
        null);
  }
}
