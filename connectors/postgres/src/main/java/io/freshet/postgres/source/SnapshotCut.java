package io.freshet.postgres.source;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.row.Row;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import io.freshet.postgres.catalog.Relations;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The snapshot that a new slot exported. */
final class SnapshotCut extends PostgresSnapshot implements Cut {
  private static final String ESTIMATE =
      """
      SELECT sum(CASE WHEN reltuples > 0 THEN reltuples ELSE pg_stat_get_live_tuples(oid) END)::bigint
      FROM pg_class WHERE relkind = 'r'
        AND oid IN (SELECT ?::oid UNION SELECT relid::oid FROM pg_partition_tree(?::oid))
      """;

  private final Catalog catalog;
  private final Position position;

  SnapshotCut(
      Connections connections, Session present, Catalog catalog, String exported, Position position)
      throws SQLException {
    super(connections, present, exported);
    this.catalog = catalog;
    this.position = position;
  }

  @Override
  public Position position() {
    return position;
  }

  @Override
  public long estimateRows(Table table) {
    long oid = Relations.oid(table);
    return call(
        "size up " + table.name(),
        connection -> Session.query(connection, ESTIMATE, row -> row.getLong(1), oid, oid).get(0));
  }

  @Override
  public void read(Table table, Consumer<Row> rows) {
    // A plain table's descendants are captured apart.
    String name =
        (Relations.partitions(table).isEmpty() ? "ONLY " : "")
            + Connections.quoteIdentifier(table.name());
    String columns =
        table.columns().stream()
            .map(column -> Connections.quoteIdentifier(column.name()))
            .collect(Collectors.joining(", "));
    call(
        "read " + table.name(),
        connection -> {
          if (!lock(connection, name) || rewritten().isPresent() || !isAsDescribed(table)) {
            throw changed(table.name().toString());
          }
          copy("SELECT " + columns + " FROM " + name, table.columns(), rows);
          return true;
        });
  }

  /** Keeps a table from being rewritten after it is checked; false if it is gone. */
  private static boolean lock(Connection connection, String name) throws SQLException {
    try {
      Session.execute(connection, "LOCK TABLE " + name + " IN ACCESS SHARE MODE");
      return true;
    } catch (SQLException e) {
      if ("42P01".equals(e.getSQLState())) {
        return false;
      }
      throw e;
    }
  }

  private boolean isAsDescribed(Table table) {
    return catalog
        .relation(table.name().schema(), table.name().name())
        .filter(relation -> relation instanceof Table now && covers(now, table))
        .isPresent();
  }

  /** A partition that the description lacks could be dropped unnoticed once its rows are loaded. */
  private static boolean covers(Table now, Table wanted) {
    return Relations.oid(now) == Relations.oid(wanted)
        && Relations.partitions(now).equals(Relations.partitions(wanted))
        && wanted.columns().stream().allMatch(column -> isSameColumn(now, wanted, column));
  }

  /** A rewrite before the snapshot does the load no harm, and one after it has been ruled out. */
  private static boolean isSameColumn(Table now, Table wanted, Column column) {
    int place = now.indexOf(column.name());
    return place >= 0
        && now.columns().get(place).type().sql().equals(column.type().sql())
        && Objects.equals(
            now.columnVersions().get(column.name()), wanted.columnVersions().get(column.name()));
  }
}
