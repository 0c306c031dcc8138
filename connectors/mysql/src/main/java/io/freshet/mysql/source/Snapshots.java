package io.freshet.mysql.source;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Snapshot;
import io.freshet.jdbc.SharedConnection;
import io.freshet.mysql.binlog.Dump;
import io.freshet.mysql.binlog.Place;
import io.freshet.mysql.catalog.MysqlCatalog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a source's snapshots and cuts, and keeps track of those that are open. */
final class Snapshots {
  private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);

  /** A plain snapshot tries this often to learn its place. */
  private static final int FEW = 20;

  /** A cut tries this often before it first asks for a lock, and twice as often each time after. */
  private static final int MANY = 256;

  private static final int DENIED = 1227;

  private interface Taker<T> {
    T take(Connection connection, Alignment alignment) throws SQLException;
  }

  private final Server server;
  private final Set<MysqlSnapshot> open = ConcurrentHashMap.newKeySet();
  private volatile boolean cancelled;

  /** All that lies before this rank has been seen to show. */
  private volatile long settled;

  Snapshots(Server server) {
    this.server = server;
  }

  /**
   * If its place is not certain, it owns up to less than it may show, which at worst repeats a
   * refresh.
   */
  Snapshot take() {
    return start(
        (connection, alignment) -> {
          long rank = settled;
          Place before = server.binlog().end();
          for (int i = 0; i < FEW; i++) {
            Place place = alignment.attempt().orElse(null);
            if (place != null) {
              settled = place.rank();
              return new MysqlSnapshot(server, connection, place.rank(), place);
            }
          }
          return new MysqlSnapshot(server, connection, rank, before);
        });
  }

  Cut cut() {
    return start(
        (connection, alignment) -> {
          Place place = await(alignment);
          settled = place.rank();
          return new MysqlCut(
              server,
              connection,
              new Token(place, server.binlog().stamp(place.file(), Dump.PASSING)));
        });
  }

  /** What was known of the log no longer holds. */
  void forget() {
    settled = 0;
  }

  void cancel() {
    cancelled = true;
  }

  void closeAll() {
    open.forEach(MysqlSnapshot::close);
  }

  private Place await(Alignment alignment) throws SQLException {
    long nextLock = MANY;
    for (long attempts = 1; ; attempts++) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException("the cut was interrupted");
      } else if (cancelled) {
        throw new FreshetException(
            ErrorCode.STOPPED, "the source is being closed", "Start Freshet again.");
      }
      Optional<Place> place = alignment.attempt();
      if (place.isEmpty() && attempts == nextLock) {
        nextLock += Math.min(nextLock, 16 * MANY);
        place = alignment.attemptUnderLock(server.connections());
        if (place.isEmpty()) {
          LOG.warn("A load from {} is waiting for {}.", server.connections(), alignment.obstacle());
        }
      }
      if (place.isPresent()) {
        return place.get();
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(attempts < MANY ? 5 : 20));
    }
  }

  private <T extends MysqlSnapshot> T start(Taker<T> taker) {
    Map<String, String> overrides = new HashMap<>(MysqlCatalog.PREPARING);
    overrides.put("allowMultiQueries", "true");
    overrides.put("socketTimeout", "120000");
    Connection connection = server.connections().open(overrides);
    boolean taken = false;
    try {
      SharedConnection.execute(
          connection, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
      if (server.catalog().isMariaDb()) {
        leaveTheLog(connection);
      }
      T snapshot = taker.take(connection, new Alignment(connection));
      // A query may take hours to give its first row. TCP's keep-alive notices a host that is gone.
      connection.setNetworkTimeout(Runnable::run, 0);
      open.removeIf(MysqlSnapshot::isClosed);
      open.add(snapshot);
      taken = true;
      return snapshot;
    } catch (SQLException e) {
      throw server.connections().translate("take a snapshot", e);
    } finally {
      if (!taken) {
        SharedConnection.discard(connection);
      }
    }
  }

  /**
   * While a session of MariaDB's may write to the log, a savepoint does not let go of its tables.
   */
  private static void leaveTheLog(Connection connection) throws SQLException {
    try {
      SharedConnection.execute(connection, "SET sql_log_bin = 0");
    } catch (SQLException e) {
      if (e.getErrorCode() != DENIED) {
        throw e;
      }
    }
  }
}
