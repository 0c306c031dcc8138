package io.freshet.testing;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One database of a {@link MysqlServer}, with an open session. Closing it drops it. */
public final class MysqlDatabase implements AutoCloseable {
  private final MysqlServer server;
  private final String name;
  private Connection session;

  MysqlDatabase(MysqlServer server, String name) {
    this.server = server;
    this.name = name;
    session = connect();
  }

  public MysqlServer server() {
    return server;
  }

  public String name() {
    return name;
  }

  /** The administrator's URL, as Freshet takes it. */
  public String url() {
    return url(MysqlServer.ROOT, MysqlServer.ROOT);
  }

  public String url(String user, String password) {
    return "%s://%s:%s@%s/%s"
        .formatted(server.flavor().scheme(), user, password, server.address(), name);
  }

  /** A further session, with the server's own SQL mode and collation, which the caller closes. */
  public Connection connect() {
    try {
      Connection connection = server.connect(name);
      execute(
          connection,
          "SET sql_mode = @@global.sql_mode, collation_connection = @@collation_server");
      return connection;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Replaces the session, as after a restart of the server. */
  public void reconnect() {
    closeSession();
    session = connect();
  }

  /** Runs one or more statements. Outside BEGIN and COMMIT, each is a transaction of its own. */
  public void execute(String sql) {
    try {
      execute(session, sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage() + " in: " + sql, e);
    }
  }

  /** Runs one or more statements, and reads all their results, so that no error goes unseen. */
  public static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      boolean rows = statement.execute(sql);
      while (rows || statement.getUpdateCount() != -1) {
        rows = statement.getMoreResults();
      }
    }
  }

  /** A query's rows, with each value as the driver prints it. */
  public List<List<@Nullable String>> rows(String query) {
    return TestDatabase.rows(session, query);
  }

  /** The first value of a query's first row. */
  public @Nullable String value(String query) {
    return rows(query).get(0).get(0);
  }

  @Override
  public void close() {
    closeSession();
    // A session's open transaction would keep the database from being dropped.
    try (Connection connection = server.connect("")) {
      for (List<@Nullable String> row :
          TestDatabase.rows(
              connection,
              "SELECT id FROM information_schema.processlist WHERE db = '" + name + "'")) {
        try {
          execute(connection, "KILL " + row.get(0));
        } catch (SQLException ended) {
          if (ended.getErrorCode() != 1094) {
            throw ended;
          }
        }
      }
      execute(connection, "SET foreign_key_checks = 0; DROP DATABASE IF EXISTS " + name);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private void closeSession() {
    try {
      session.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
