package io.freshet.postgres.source;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.source.Position;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.IntPredicate;

/** The replication slot that holds the log for a pipeline. */
final class Slot {
  private static final String QUERY =
      """
      SELECT database, database = current_database() AS here, s.active_pid,
        coalesce(confirmed_flush_lsn - '0/0', -1)::bigint AS confirmed,
        CASE WHEN NOT pg_is_in_recovery() THEN (pg_current_wal_lsn() - '0/0')::bigint END AS written,
        plugin = 'pgoutput' AND restart_lsn IS NOT NULL AND wal_status <> 'lost'
          AND to_jsonb(s) ->> 'invalidation_reason' IS NULL AS usable
      FROM pg_replication_slots s
      WHERE slot_name = ?
      """;

  /** How long the server may take to notice that the last reader is gone. */
  private static final Duration LINGER = Duration.ofSeconds(5);

  /**
   * The slot as it is.
   *
   * @param reader the server's process that is reading it, or 0
   * @param confirmed the place up to which the log is let go; negative while it is being created
   * @param written the end of the server's log
   */
  record State(int reader, boolean usable, long confirmed, long written) {
    boolean continuesFrom(Position position) {
      return usable
          && confirmed >= 0
          && confirmed <= position.order()
          && position.order() <= written;
    }
  }

  private final String name;

  /** The server's process through which we last created or read the slot; 0 before either. */
  private volatile int ownReader;

  Slot(String name) {
    this.name = name;
  }

  Optional<State> read(Connection connection) throws SQLException {
    return Session.query(connection, QUERY, this::state, name).stream().findFirst();
  }

  /** Notes the server's process through which we are about to create or read the slot. */
  void readThrough(int process) {
    ownReader = process;
  }

  boolean wasReadByUs() {
    return ownReader != 0;
  }

  boolean isReadByOthers(Connection connection) throws SQLException {
    return read(connection)
        .filter(state -> state.reader() != 0 && state.reader() != ownReader)
        .isPresent();
  }

  /** Waits a little until nobody reads the slot. */
  void awaitIdle(Connection connection) throws SQLException {
    await(connection, reader -> false);
  }

  /** Waits a little until nobody else reads the slot. */
  void awaitOthers(Connection connection) throws SQLException {
    await(connection, reader -> reader == ownReader);
  }

  private void await(Connection connection, IntPredicate welcome) throws SQLException {
    long deadline = System.nanoTime() + LINGER.toNanos();
    int reader;
    while ((reader = read(connection).map(State::reader).orElse(0)) != 0 && !welcome.test(reader)) {
      if (System.nanoTime() - deadline > 0) {
        // The server lets go of a reader that vanished once wal_sender_timeout has passed.
        throw new RetriableException(
            ErrorCode.SLOT_IN_USE,
            "the replication slot %s is being read by the server's process %d"
                .formatted(name, reader),
            "Stop the other instance, or choose another --name. If there is none, run:\n"
                + "SELECT pg_terminate_backend(%d);".formatted(reader),
            null);
      }
      Session.execute(connection, "SELECT pg_sleep(0.01)");
    }
  }

  /** Drops the slot, and says whether there was one. */
  boolean drop(Connection connection) throws SQLException {
    awaitIdle(connection);
    return !Session.query(
            connection,
            "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?",
            row -> true,
            name)
        .isEmpty();
  }

  private State state(ResultSet row) throws SQLException {
    if (!row.getBoolean("here")) {
      String database = row.getString("database");
      throw new FreshetException(
          ErrorCode.SLOT_IN_USE,
          "the server's replication slot %s belongs to %s"
              .formatted(name, database == null ? "a standby" : "the database " + database),
          "Choose another --name or, if nothing uses the slot, run:\n"
              + "SELECT pg_drop_replication_slot(%s);".formatted(Connections.quoteLiteral(name)));
    }
    return new State(
        row.getInt("active_pid"),
        row.getBoolean("usable"),
        row.getLong("confirmed"),
        row.getLong("written"));
  }
}
