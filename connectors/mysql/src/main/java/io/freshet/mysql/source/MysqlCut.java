package io.freshet.mysql.source;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.row.Row;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.jdbc.SharedConnection;
import io.freshet.mysql.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A snapshot whose place in the binary log is certain. */
final class MysqlCut extends MysqlSnapshot implements Cut {
  /** No such table or column. */
  private static final Set<Integer> GONE = Set.of(1049, 1054, 1146);

  private final Token token;

  MysqlCut(Server server, Connection connection, Token token) throws SQLException {
    super(server, connection, token.place().rank(), token.place());
    this.token = token;
  }

  @Override
  public Position position() {
    return token.at(order());
  }

  @Override
  public long estimateRows(Table table) {
    return server
        .session()
        .query(
            "size up " + table.name(),
            "SELECT table_rows FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
            row -> row.getLong(1),
            table.name().schema(),
            table.name().name())
        .stream()
        .findAny()
        .orElse(0L);
  }

  @Override
  public void read(Table table, Consumer<Row> rows) {
    String query =
        "SELECT %s FROM %s"
            .formatted(
                table.columns().isEmpty()
                    ? "1"
                    : table.columns().stream()
                        .map(MysqlCut::selection)
                        .collect(Collectors.joining(", ")),
                Connections.quoteIdentifier(table.name()));
    call(
        "read " + table.name(),
        connection -> {
          if (!lock(connection, query) || !isAsDescribed(table) || wasMigrated(table)) {
            throw Migrations.fault(table.name());
          }
          stream(query, table.columns(), rows);
          return true;
        });
  }

  /** The driver does not know vectors. */
  private static String selection(Column column) {
    String name = Connections.quoteIdentifier(column.name());
    return column.type().name().equals("vector") ? "CAST(" + name + " AS BINARY)" : name;
  }

  private static boolean lock(Connection connection, String query) throws SQLException {
    try {
      SharedConnection.execute(connection, query + " LIMIT 0");
      return true;
    } catch (SQLException e) {
      if (GONE.contains(e.getErrorCode())) {
        return false;
      }
      throw e;
    }
  }

  private boolean isAsDescribed(Table table) {
    return server.catalog().relation(table.name().schema(), table.name().name()).orElse(null)
            instanceof Table now
        && now.continues(table)
        && table.columns().stream().allMatch(column -> now.continues(table, column));
  }

  private boolean wasMigrated(Table table) {
    migrations.catchUp();
    return migrations.spoil(Captured.of(table, server));
  }
}
