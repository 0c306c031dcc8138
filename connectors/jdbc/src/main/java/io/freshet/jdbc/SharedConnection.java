package io.freshet.jdbc;

import io.freshet.core.error.FreshetException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection that threads take turns on, and that is opened anew after it is lost. */
public class SharedConnection implements AutoCloseable {
  /** What is done with the connection. */
  public interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  /** Work without a result. */
  public interface Step {
    void run(Connection connection) throws SQLException;
  }

  private final Supplier<Connection> opener;
  private final BiFunction<String, SQLException, FreshetException> translator;
  private final String setup;
  private volatile @Nullable Connection current;
  private volatile boolean closed;

  /**
   * Connects when first used, and runs the setup on each new connection.
   *
   * @param translator makes an error for users from an action and its fault
   */
  public SharedConnection(
      Supplier<Connection> opener,
      BiFunction<String, SQLException, FreshetException> translator,
      String setup) {
    this.opener = opener;
    this.translator = translator;
    this.setup = setup;
  }

  /**
   * Does some work, which must leave the connection in auto-commit mode if it succeeds.
   *
   * @param action completes "cannot ..." in an error
   */
  public synchronized <T> T call(String action, Work<T> work) {
    boolean succeeded = false;
    try {
      T result = work.run(connection());
      succeeded = true;
      return result;
    } catch (SQLException e) {
      throw translator.apply(action, e);
    } finally {
      // Nothing that failed work left behind, such as an open transaction, reaches the next.
      if (!succeeded || closed) {
        disconnect();
      }
    }
  }

  /** As {@link #call}, for work without a result. */
  public void run(String action, Step step) {
    call(
        action,
        connection -> {
          step.run(connection);
          return true;
        });
  }

  /** Runs statements as they are written, and returns the first one's count of rows. */
  public static int execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
      return statement.getUpdateCount();
    }
  }

  public <T> List<T> query(
      String action, String sql, RowReader<T> reader, @Nullable Object... parameters) {
    return call(action, connection -> query(connection, sql, reader, parameters));
  }

  public static <T> List<T> query(
      Connection connection, String sql, RowReader<T> reader, @Nullable Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      try (ResultSet result = statement.executeQuery()) {
        List<T> rows = new ArrayList<>();
        while (result.next()) {
          rows.add(reader.read(result));
        }
        return rows;
      }
    }
  }

  /** Ends a connection at once, from any thread. Its transaction is rolled back. */
  public static void discard(Connection connection) {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      System.getLogger(SharedConnection.class.getName())
          .log(System.Logger.Level.DEBUG, "A session did not close cleanly", e);
    }
  }

  /** Ends the connection, and with it any work in progress. */
  @Override
  public void close() {
    closed = true;
    disconnect();
  }

  private Connection connection() throws SQLException {
    if (closed) {
      throw new SQLException("the session is closed", "08003");
    }
    Connection connection = current;
    if (connection == null) {
      connection = opener.get();
      current = connection;
      execute(connection, setup);
    }
    return connection;
  }

  private void disconnect() {
    Connection connection = current;
    current = null;
    if (connection != null) {
      discard(connection);
    }
  }
}
