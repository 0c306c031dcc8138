package io.freshet.postgres;

import io.freshet.jdbc.SharedConnection;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** A shared connection to PostgreSQL, for statements that are short. */
public final class Session extends SharedConnection {
  /** Connects when first used, and runs the setup statements on each new connection. */
  public Session(Connections connections, String setup) {
    super(
        () -> connections.open(Map.of("socketTimeout", "120", "preferQueryMode", "extended")),
        connections::translate,
        setup);
  }

  /** The id of the server's process that serves a connection. */
  public static int process(Connection connection) throws SQLException {
    return query(connection, "SELECT pg_backend_pid()", row -> row.getInt(1)).get(0);
  }

  /** The elements of a column of type {@code text[]}. */
  public static List<String> strings(ResultSet row, String column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }
}
