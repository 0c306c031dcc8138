package io.freshet.postgres.target;

import io.freshet.postgres.Session.RowReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection on which every statement is part of a transaction that the caller ends. */
final class TargetSession implements AutoCloseable {
  /** Statements that belong together. */
  interface Work {
    void run() throws SQLException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(TargetSession.class);

  private final Connection connection;

  TargetSession(Connection connection) throws SQLException {
    this.connection = connection;
    try {
      // A prepared plan outlives the statistics that it was made with: one for an empty table must
      // still be an index lookup when the table is large. A bitmap scan would read all duplicates
      // of a row to delete one.
      execute(
          """
          SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_indexscan = on;
          SET enable_tidscan = on; SET enable_nestloop = on;
          SET plan_cache_mode = force_generic_plan; SET xmloption = content; SET array_nulls = on
          """);
      // A writer that hangs or is cut off would keep the checkpoint locked against its successor.
      execute("SET idle_in_transaction_session_timeout = '2min'");
      connection.setAutoCommit(false);
    } catch (SQLException e) {
      close();
      throw e;
    }
  }

  /** Runs statements that read whole tables, and so must not loop over one for each row. */
  void scanning(Work work) throws SQLException {
    execute("SET LOCAL enable_seqscan = on; SET LOCAL enable_nestloop = off");
    work.run();
    execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_nestloop = on");
  }

  /** Runs text as it is, and returns how many rows its first statement wrote. */
  long execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
      return statement.getLargeUpdateCount();
    }
  }

  long update(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, Arrays.asList(parameters))) {
      return statement.executeLargeUpdate();
    }
  }

  <T> List<T> query(String sql, RowReader<T> reader, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, Arrays.asList(parameters));
        ResultSet result = statement.executeQuery()) {
      List<T> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(reader.read(result));
      }
      return rows;
    }
  }

  <T> Optional<T> first(String sql, RowReader<T> reader, Object... parameters) throws SQLException {
    return query(sql, reader, parameters).stream().findFirst();
  }

  List<String> strings(String sql, Object... parameters) throws SQLException {
    return query(sql, result -> result.getString(1), parameters);
  }

  boolean exists(String sql, Object... parameters) throws SQLException {
    return !query(sql, result -> true, parameters).isEmpty();
  }

  /** The driver keeps the plan of a text that comes again. A String[] is bound as text[]. */
  PreparedStatement prepare(String sql, List<?> parameters) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.size(); i++) {
      Object value = parameters.get(i);
      statement.setObject(
          i + 1, value instanceof String[] texts ? connection.createArrayOf("text", texts) : value);
    }
    return statement;
  }

  CopyIn copy(String sql) throws SQLException {
    return connection.unwrap(PGConnection.class).getCopyAPI().copyIn(sql);
  }

  void commit() throws SQLException {
    connection.commit();
  }

  /** Ends the transaction, if there is one. A connection that cannot is closed. */
  void rollback() {
    try {
      connection.rollback();
    } catch (SQLException e) {
      close();
    }
  }

  boolean isOpen() throws SQLException {
    return !connection.isClosed();
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.debug("could not close the connection to the target", e);
    }
  }
}
