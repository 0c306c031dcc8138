package io.freshet.postgres.target;

import io.freshet.jdbc.RowReader;
import io.freshet.postgres.Claim;
import io.freshet.postgres.Connections;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection on which every statement is part of a transaction that the caller ends. */
final class TargetSession implements AutoCloseable {
  /** Statements that belong together. */
  interface Work {
    void run() throws SQLException;
  }

  /** Statements that belong together and have a result. */
  interface Task<T> {
    T run() throws SQLException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(TargetSession.class);

  /** The limit outlasts the second after which autovacuum gives way. */
  private static final String LIMIT_LOCK_WAITS = "SET lock_timeout = '3s'";

  private static final String PROCESS = UUID.randomUUID().toString();

  private final Connections connections;
  private final Connection connection;
  private final boolean holdsUnicode;

  TargetSession(Connections connections) throws SQLException {
    this.connections = connections;
    this.connection = connections.open(Map.of("preferQueryMode", "extended"));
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
      // A group waits for each of its tables, and new readers queue behind a change of shape.
      execute(LIMIT_LOCK_WAITS);
      claim().take(connection);
      holdsUnicode =
          "UTF8"
              .equals(connection.unwrap(PGConnection.class).getParameterStatus("server_encoding"));
      connection.setAutoCommit(false);
    } catch (SQLException e) {
      close();
      throw e;
    }
  }

  boolean holdsUnicode() {
    return holdsUnicode;
  }

  /** Ends the sessions that other processes have on this database for the pipeline. */
  void endRivals() throws SQLException {
    claim().endRivals(connection);
  }

  private Claim claim() {
    return Claim.of("writer " + connections.pipelineName(), PROCESS);
  }

  /** A second session on the same database, which the caller closes. */
  TargetSession another() throws SQLException {
    return new TargetSession(connections);
  }

  /** Runs statements that read whole tables, and so must not loop over one for each row. */
  <T> T scanning(Task<T> task) throws SQLException {
    execute(
        """
        SET LOCAL enable_seqscan = on; SET LOCAL enable_nestloop = off;
        SELECT set_config('work_mem', '64MB', true)
        WHERE pg_size_bytes(current_setting('work_mem')) < pg_size_bytes('64MB')
        """);
    T result = task.run();
    execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_nestloop = on");
    return result;
  }

  /**
   * Runs and commits work, which may itself commit on the way, with no limit on waits for locks.
   */
  void patiently(Work work) throws SQLException {
    execute("SET lock_timeout = 0");
    commit();
    try {
      work.run();
      commit();
    } finally {
      rollback();
      if (isOpen()) {
        execute(LIMIT_LOCK_WAITS);
        commit();
      }
    }
  }

  /** Undoes the work and returns false if a table that it needs is locked or gone. */
  boolean attempt(Work work) throws SQLException {
    execute("SAVEPOINT attempt");
    try {
      work.run();
    } catch (SQLException e) {
      if (!Refusal.LOCKED.equals(e.getSQLState()) && !Refusal.NO_TABLE.equals(e.getSQLState())) {
        throw e;
      }
      execute("ROLLBACK TO attempt; RELEASE attempt");
      return false;
    }
    execute("RELEASE attempt");
    return true;
  }

  /** Runs a task whose {@link Refusal} undoes just that task, and leaves the transaction usable. */
  <T> T contained(Task<T> task) throws SQLException {
    execute("SAVEPOINT contained");
    Refusal refusal;
    try {
      T result = task.run();
      execute("RELEASE contained");
      return result;
    } catch (SQLException e) {
      refusal = Refusal.of(e).orElseThrow(() -> e);
    } catch (Refusal e) {
      refusal = e;
    }
    execute("ROLLBACK TO contained; RELEASE contained");
    throw refusal;
  }

  /** False if a table was replaced, truncated or rewritten after the transaction's snapshot. */
  boolean seesStorageOf(String table) throws SQLException {
    return exists(
        "SELECT FROM pg_class WHERE oid = to_regclass(?) AND relfilenode = pg_relation_filenode(oid)",
        table);
  }

  /** Words or JSON, with an escape as in JSON for each character that the database may not hold. */
  String storable(String text) {
    StringBuilder stored = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      if (character == 0 || (character > Byte.MAX_VALUE && !holdsUnicode)) {
        stored.append("\\u").append(HexFormat.of().toHexDigits(character));
      } else {
        stored.append(character);
      }
    }
    return stored.toString();
  }

  /** Runs text as it is, and returns how many rows its first statement wrote. */
  long execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
      return statement.getLargeUpdateCount();
    }
  }

  long update(String sql, @Nullable Object... parameters) throws SQLException {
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
  PreparedStatement prepare(String sql, List<? extends @Nullable Object> parameters)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.size(); i++) {
      Object value = parameters.get(i);
      statement.setObject(
          i + 1, value instanceof String[] texts ? connection.createArrayOf("text", texts) : value);
    }
    return statement;
  }

  CopyManager copying() throws SQLException {
    return connection.unwrap(PGConnection.class).getCopyAPI();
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

  void cancel() {
    Connections.cancel(connection);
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
