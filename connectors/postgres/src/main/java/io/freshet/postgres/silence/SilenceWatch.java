package io.freshet.postgres.silence;

import io.freshet.postgres.Session;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a silent connection from a long statement, which no timeout can. While no bytes move, it
 * asks the server on a second connection what the first one's process is doing. If that process is
 * gone or is waiting for us, or if there is no answer, and that twice in a row, the link is dead.
 */
public final class SilenceWatch {
  /** Opens a connection that is not watched, and whose waits are short. */
  public interface Prober {
    Connection connect() throws SQLException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(SilenceWatch.class);
  private static final String PROPERTY = "silenceWatch";
  private static final int VERDICTS = 2;
  private static final Duration TWO_REPLIES = Duration.ofSeconds(2);

  /** Names a server's process. Its id alone may be another's after a restart or a failover. */
  private static final String PROCESS = "pid || ' ' || extract(epoch FROM backend_start)";

  /** The driver makes its socket factory by name, and passes it nothing but strings. */
  private static final Map<String, SilenceWatch> CONNECTING = new ConcurrentHashMap<>();

  private final String id = UUID.randomUUID().toString();
  private final Duration interval;
  private final boolean streams;
  private final Prober prober;
  private volatile @Nullable WatchedSocket socket;
  private volatile String process = "";

  /**
   * Prepares to watch one connection.
   *
   * @param streams whether it will read the log, and so ask the server for a reply every second
   */
  public SilenceWatch(Duration interval, boolean streams, Prober prober) {
    this.interval = streams && interval.compareTo(TWO_REPLIES) < 0 ? TWO_REPLIES : interval;
    this.streams = streams;
    this.prober = prober;
  }

  /** Connects, and watches until the connection is closed. */
  public Connection connect(Properties properties, Prober driver) throws SQLException {
    properties.setProperty(PROPERTY, id);
    CONNECTING.put(id, this);
    try {
      Connection connection = driver.connect();
      WatchedSocket watched = socket;
      if (watched != null) {
        Thread thread = new Thread(() -> watch(watched), "freshet-silence-watch");
        thread.setDaemon(true);
        thread.start();
        process =
            Session.query(
                    connection,
                    "SELECT " + PROCESS + " FROM pg_stat_get_activity(pg_backend_pid())",
                    row -> row.getString(1))
                .get(0);
      }
      return connection;
    } catch (SQLException e) {
      // After its login timeout, the driver leaves a thread waiting on the socket.
      giveUp();
      throw e;
    } finally {
      CONNECTING.remove(id);
    }
  }

  static @Nullable SilenceWatch named(Properties properties) {
    return CONNECTING.get(properties.getProperty(PROPERTY, ""));
  }

  /** Of several attempts the last one counts. Later sockets only carry a cancellation. */
  Socket newSocket() {
    WatchedSocket created = new WatchedSocket();
    if (CONNECTING.containsKey(id)) {
      socket = created;
    }
    return created;
  }

  private void watch(WatchedSocket watched) {
    try {
      long seen = progress(watched);
      int verdicts = 0;
      while (verdicts < VERDICTS && !watched.awaitClosing(interval)) {
        boolean dead =
            progress(watched) == seen
                && isWaiting(watched)
                && !isServerBusy()
                && progress(watched) == seen;
        verdicts = dead ? verdicts + 1 : 0;
        seen = progress(watched);
      }
      if (verdicts == VERDICTS) {
        giveUp();
        endProcess();
      }
    } catch (InterruptedException | IOException e) {
      LOG.debug("A connection is no longer watched", e);
    }
  }

  /** A stream's few writes would fill the system's buffer only after hours. */
  private long progress(WatchedSocket watched) {
    return watched.reads() + (streams ? 0 : watched.writes());
  }

  private boolean isWaiting(WatchedSocket watched) throws IOException {
    return streams ? watched.getInputStream().available() == 0 : watched.isBlocked();
  }

  private boolean isServerBusy() {
    String waitsForUs =
        streams ? "wait_event_type = 'Client'" : "wait_event IN ('ClientRead', 'ClientWrite')";
    try (Connection probe = prober.connect()) {
      return !Session.query(
              probe,
              "SELECT FROM pg_stat_activity WHERE "
                  + PROCESS
                  + " = ? AND ("
                  + waitsForUs
                  + ") IS NOT TRUE",
              row -> true,
              process)
          .isEmpty();
    } catch (SQLException e) {
      // A server that turns the probe away, for lack of room say, is at least there.
      return e instanceof PSQLException refusal && refusal.getServerErrorMessage() != null;
    }
  }

  /** The server may not know that we are gone, and would keep the session's locks or its slot. */
  private void endProcess() {
    try (Connection probe = prober.connect()) {
      Session.query(
          probe,
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE " + PROCESS + " = ?",
          row -> true,
          process);
    } catch (SQLException e) {
      LOG.debug("The server is left to end a silent session", e);
    }
  }

  private void giveUp() {
    WatchedSocket watched = socket;
    try {
      if (watched != null) {
        watched.giveUp();
      }
    } catch (IOException e) {
      LOG.debug("A silent connection did not close cleanly", e);
    }
  }
}
