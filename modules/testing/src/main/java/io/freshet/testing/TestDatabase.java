package io.freshet.testing;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One database of a {@link PostgresServer}, with an open session. Closing it drops it. */
public final class TestDatabase implements AutoCloseable {
  private final PostgresServer server;
  private final String name;
  private Connection session;
  private int serverStarts;

  TestDatabase(PostgresServer server, String name) {
    this.server = server;
    this.name = name;
    open();
  }

  /** A copy, as a backup would hold it. No other session may be open. */
  public TestDatabase copy() {
    closeSession();
    try {
      return server.create("TEMPLATE " + name);
    } finally {
      open();
    }
  }

  /**
   * The same database on a copy or a standby of its server, with which it goes: do not close it.
   */
  public TestDatabase on(PostgresServer other) {
    return new TestDatabase(other, name);
  }

  /** Opens its session anew, as after a restart of the server. */
  public void reconnect() {
    closeSession();
    open();
  }

  public String name() {
    return name;
  }

  /** The superuser's URL, as Freshet takes it. */
  public String url() {
    return url(PostgresServer.SUPERUSER, PostgresServer.SUPERUSER);
  }

  public String url(String user, String password) {
    return "postgresql://" + user + ":" + password + "@" + server.address() + "/" + name;
  }

  /** A further session, which the caller closes. */
  public Connection connect() {
    try {
      return server.connect(name);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs one or more statements. Without BEGIN and COMMIT among them, they are one transaction. */
  public void execute(String sql) {
    try (Statement statement = session().createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage() + " in: " + sql, e);
    }
  }

  /** A query's rows, with each value as the server prints it. */
  public List<List<@Nullable String>> rows(String query) {
    return rows(session(), query);
  }

  static List<List<@Nullable String>> rows(Connection session, String query) {
    try (Statement statement = session.createStatement()) {
      statement.setEscapeProcessing(false);
      try (ResultSet result = statement.executeQuery(query)) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        while (result.next()) {
          List<@Nullable String> row = new ArrayList<>();
          for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            row.add(result.getString(i));
          }
          rows.add(row);
        }
        return rows;
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage() + " in: " + query, e);
    }
  }

  /** The first value of a query's first row. */
  public @Nullable String value(String query) {
    return rows(query).get(0).get(0);
  }

  @Override
  public void close() {
    closeSession();
    // A slot that is being read keeps its database from being dropped.
    server.administer(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '"
            + name
            + "'");
    server.administer("DROP DATABASE " + name + " WITH (FORCE)");
  }

  private Connection session() {
    if (serverStarts != server.starts()) {
      closeSession();
      open();
    }
    return session;
  }

  private void open() {
    serverStarts = server.starts();
    session = connect();
    // The driver asks for the JVM's zone, which would make answers depend on the machine.
    execute("SET TIME ZONE 'UTC'");
  }

  private void closeSession() {
    try {
      session.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
