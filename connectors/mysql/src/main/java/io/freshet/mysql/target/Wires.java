package io.freshet.mysql.target;

import io.freshet.jdbc.engine.Cancellation;
import io.freshet.jdbc.engine.Digest;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Sql;
import io.freshet.mysql.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's connections: one for its transaction, and one beside it for DDL, which would commit
 * that.
 */
final class Wires {
  private static final Logger LOG = LoggerFactory.getLogger(Wires.class);
  private static final String PROCESS = "freshet " + Digest.randomTag() + " ";
  private static final String SILENCE_MILLIS = "60000";
  private static final int STREAMED_ROWS = 8;
  private static final int NO_SUCH_THREAD = 1094;

  /**
   * Strict, but for the odd dates that a MySQL source may hold. A group waits for each of its
   * tables.
   */
  private static final String SETTINGS =
      """
      SET sql_mode = 'STRICT_ALL_TABLES,ALLOW_INVALID_DATES,ANSI_QUOTES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',
        innodb_lock_wait_timeout = 3, lock_wait_timeout = 3, sql_quote_show_create = 1, sql_notes = 1,
        completion_type = 0, unique_checks = 1
      """;

  private final Connections connections;
  private final Cancellation cancellation;
  private final String writers;
  private final Sql main;
  private @Nullable Sql beside;
  private boolean enlisted;

  Wires(Connections connections, String pipeline, Cancellation cancellation) throws SQLException {
    this.connections = connections;
    this.cancellation = cancellation;
    this.writers = "freshet " + Digest.tag(connections.database() + "." + pipeline) + " ";
    this.main = open();
  }

  Sql main() {
    return main;
  }

  /** Each statement on it commits. It lasts until {@link #closeBeside}. */
  Sql beside() throws SQLException {
    if (beside == null) {
      beside = open();
    }
    return beside;
  }

  void ddl(String statement) throws SQLException {
    Sql sql = beside();
    sql.patiently(() -> sql.update(statement));
  }

  private Sql open() throws SQLException {
    Connection connection =
        connections.open(
            Map.of(
                "socketTimeout",
                connections.address().properties().getOrDefault("socketTimeout", SILENCE_MILLIS),
                "useAffectedRows",
                "false",
                "useBulkStmts",
                "false",
                "useBulkStmtsForInserts",
                "false",
                "dumpQueriesOnException",
                "false"));
    Sql sql = new Sql(connection, cancellation, STREAMED_ROWS);
    try {
      sql.execute(SETTINGS);
      sql.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    } catch (SQLException | RuntimeException e) {
      sql.close();
      throw e;
    }
    return sql;
  }

  /** Takes two named locks, by which others can tell this connection's pipeline and process. */
  void enlistAsWriter() throws SQLException {
    if (!enlisted) {
      main.strings(
          "SELECT GET_LOCK(CONCAT(?, CONNECTION_ID()), 0) + GET_LOCK(CONCAT(?, CONNECTION_ID()), 0)",
          PROCESS,
          writers);
      enlisted = true;
    }
  }

  /** Ends the pipeline's writers in other processes. A user may end its own without a privilege. */
  void endOtherWriters() throws SQLException {
    for (long id :
        main.query(
            "SELECT id FROM information_schema.processlist WHERE IS_USED_LOCK(CONCAT(?, id)) IS NOT NULL AND IS_USED_LOCK(CONCAT(?, id)) IS NULL",
            row -> row.getLong(1),
            writers,
            PROCESS)) {
      try {
        main.execute("KILL CONNECTION " + id);
      } catch (SQLException e) {
        if (e.getErrorCode() != NO_SUCH_THREAD) {
          throw e;
        }
        LOG.debug("The writer {} has ended by itself", id);
      }
    }
  }

  /** Runs work while no other session of the pipeline, or with a subject of all pipelines, does. */
  void exclusively(@Nullable String subject, Schema.Work work) throws SQLException {
    String lock =
        subject == null ? writers : "freshet " + Digest.tag(connections.database() + " " + subject);
    if (!"1".equals(main.strings("SELECT GET_LOCK(?, 20)", lock).get(0))) {
      throw new SQLException(
          "another of Freshet's sessions is still creating or renaming tables", "40001");
    }
    // A fault closes the session, and that lets the lock go.
    work.run();
    main.strings("SELECT RELEASE_LOCK(?)", lock);
  }

  void closeBeside() {
    if (beside != null) {
      beside.close();
      beside = null;
    }
  }

  void close() {
    closeBeside();
    main.close();
  }
}
