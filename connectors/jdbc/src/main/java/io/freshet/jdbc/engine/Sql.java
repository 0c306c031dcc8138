package io.freshet.jdbc.engine;

import io.freshet.core.row.Row;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Dialect;
import io.freshet.jdbc.RowReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Runs statements on one connection, where another thread can cancel them. */
public final class Sql {
  /** Takes each row of a result. */
  public interface Receiver {
    void accept(ResultSet row) throws SQLException;
  }

  /** Statements that have a result. */
  public interface Call<T> {
    T run() throws SQLException;
  }

  private interface Use<S, T> {
    T of(S statement) throws SQLException;
  }

  private static final int IN_PROCESS = 0;

  private final Connection connection;
  private final Cancellation cancellation;
  private final int streamingFetchSize;

  /** For a database inside this process. */
  public Sql(Connection connection, Cancellation cancellation) {
    this(connection, cancellation, IN_PROCESS);
  }

  /** For a server. Takes the fetch size at which the driver holds just a few rows of a result. */
  public Sql(Connection connection, Cancellation cancellation, int streamingFetchSize) {
    this.connection = connection;
    this.cancellation = cancellation;
    this.streamingFetchSize = streamingFetchSize;
  }

  public static String quote(String name) {
    return Dialect.POSTGRESQL.quote(name);
  }

  /** So many copies of a text, with a separator between them. */
  public static String repeat(String text, String separator, int times) {
    return String.join(separator, Collections.nCopies(times, text));
  }

  /** The cells of all rows, one after the other. */
  public static @Nullable Object[] flatten(List<Row> rows) {
    List<@Nullable Object> cells = new ArrayList<>();
    for (Row row : rows) {
      for (int i = 0; i < row.size(); i++) {
        cells.add(row.get(i));
      }
    }
    return cells.toArray();
  }

  public Connection connection() {
    return connection;
  }

  /** Runs statements whose time grows with a table, during which a server may well be silent. */
  public <T> T patiently(Call<T> call) throws SQLException {
    if (streamingFetchSize == IN_PROCESS) {
      return call.run();
    }
    int limit = connection.getNetworkTimeout();
    connection.setNetworkTimeout(Runnable::run, 0);
    try {
      return call.run();
    } finally {
      if (!connection.isClosed()) {
        connection.setNetworkTimeout(Runnable::run, limit);
      }
    }
  }

  /** Runs text as it is. */
  public void execute(String text) throws SQLException {
    run(connection.createStatement(), statement -> statement.execute(text));
  }

  /** Returns how many rows it wrote. */
  public long update(String text, @Nullable Object... parameters) throws SQLException {
    return run(
        connection.prepareStatement(text),
        statement -> (long) bind(statement, Row.of(parameters)).executeUpdate());
  }

  /** Runs a statement for each row of parameters, and returns how many rows each wrote. */
  public int[] batch(String text, List<Row> rows) throws SQLException {
    return run(
        connection.prepareStatement(text),
        statement -> {
          for (Row row : rows) {
            bind(statement, row).addBatch();
          }
          return statement.executeBatch();
        });
  }

  public <T> List<T> query(String text, RowReader<T> reader, @Nullable Object... parameters)
      throws SQLException {
    List<T> rows = new ArrayList<>();
    read(text, 0, row -> rows.add(reader.read(row)), Row.of(parameters));
    return rows;
  }

  public List<String> strings(String text, @Nullable Object... parameters) throws SQLException {
    return query(text, row -> row.getString(1), parameters);
  }

  /** Reads a result of any size. The receiver runs no statement on this connection. */
  public void stream(String text, Receiver receiver) throws SQLException {
    read(text, streamingFetchSize, receiver, Row.EMPTY);
  }

  private void read(String text, int fetchSize, Receiver receiver, Row parameters)
      throws SQLException {
    run(
        connection.prepareStatement(text),
        statement -> {
          statement.setFetchSize(fetchSize);
          try (ResultSet result = bind(statement, parameters).executeQuery()) {
            while (result.next()) {
              cancellation.check();
              receiver.accept(result);
            }
          }
          return true;
        });
  }

  private <S extends Statement, T> T run(S statement, Use<S, T> use) throws SQLException {
    try (statement) {
      cancellation.watch(statement);
      cancellation.check();
      return use.of(statement);
    } finally {
      cancellation.watch(null);
    }
  }

  private static PreparedStatement bind(PreparedStatement statement, Row parameters)
      throws SQLException {
    for (int i = 0; i < parameters.size(); i++) {
      Object cell = parameters.get(i);
      if (cell == null) {
        statement.setNull(i + 1, Types.NULL);
      } else if (cell instanceof Bytes bytes) {
        statement.setBytes(i + 1, bytes.array());
      } else {
        statement.setObject(i + 1, cell);
      }
    }
    return statement;
  }

  public void close() {
    close(connection);
  }

  public static void close(Connection connection) {
    try {
      connection.close();
    } catch (SQLException e) {
      LoggerFactory.getLogger(Sql.class)
          .debug("A connection to the target did not close cleanly", e);
    }
  }
}
