package io.freshet.mysql.source;

import static java.util.Objects.requireNonNull;

import io.freshet.jdbc.SharedConnection;
import io.freshet.mysql.Connections;
import io.freshet.mysql.binlog.Dump;
import io.freshet.mysql.binlog.Event;
import io.freshet.mysql.binlog.Place;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** What the server says of its binary log, and passing reads of it. */
final class Binlog {
  /** The server's answer when it keeps no binary log. */
  private static final int NO_LOG = 1381;

  private static final long MAX_PAUSE_MILLIS = 5_000;

  private final Connections connections;
  private final SharedConnection session;

  Binlog(Connections connections, SharedConnection session) {
    this.connections = connections;
    this.session = session;
  }

  /** The statement that gives the log's end, which MySQL 8.2 renamed. */
  static String status(Connection connection) throws SQLException {
    DatabaseMetaData server = connection.getMetaData();
    return Connections.isMariaDb(connection)
            || server.getDatabaseMajorVersion() * 100 + server.getDatabaseMinorVersion() < 802
        ? "SHOW MASTER STATUS"
        : "SHOW BINARY LOG STATUS";
  }

  static Place place(ResultSet row) throws SQLException {
    return new Place(row.getString(1), row.getLong(2));
  }

  /** It lies after all that has committed, and between two transactions. */
  Place end() {
    return session
        .call(
            "find the end of the binary log",
            connection -> SharedConnection.query(connection, status(connection), Binlog::place))
        .stream()
        .findAny()
        .orElseThrow(Checks::logIsOff);
  }

  /** The end of each file, in order. */
  List<Place> files() {
    return session.call(
        "list the binary logs",
        connection -> {
          try {
            return SharedConnection.query(connection, "SHOW BINARY LOGS", Binlog::place);
          } catch (SQLException e) {
            if (e.getErrorCode() == NO_LOG) {
              throw Checks.logIsOff();
            }
            throw e;
          }
        });
  }

  /** What tells a file from any other of its name. */
  String stamp(String file, long serverId) {
    AtomicReference<String> stamp = new AtomicReference<>("");
    new Dump(connections, serverId)
        .read(
            new Place(file, Place.FIRST),
            format -> {
              stamp.set(format.stamp());
              return false;
            });
    return requireNonNull(stamp.get());
  }

  /**
   * Whether the server has all of the log from a token on, and it is the log that the token is of.
   */
  boolean continuesFrom(Token token) {
    Place place = token.place();
    List<Place> files =
        files().stream().dropWhile(end -> !end.file().equals(place.file())).toList();
    // A file that was deleted behind the server's back is listed with no bytes.
    return !files.isEmpty()
        && files.get(0).offset() >= place.offset()
        && IntStream.range(0, files.size())
            .allMatch(i -> files.get(i).offset() > 0 && files.get(i).index() == place.index() + i)
        && stamp(place.file(), Dump.PASSING).equals(token.stamp());
  }

  /** Reads from a place until the handler returns false, which it must before the log ends. */
  void read(Place from, Predicate<Event> handler) {
    new Dump(connections, Dump.PASSING).read(from, handler);
  }

  /**
   * Reads the events between two places. MySQL names an end before it has synced it and sends it.
   */
  void scan(Place from, Place to, Consumer<Event> handler) {
    long limit = to.rank();
    if (from.rank() >= limit) {
      return;
    }
    AtomicReference<Place> reached = new AtomicReference<>(from);
    Predicate<Event> step =
        event -> {
          handler.accept(event);
          reached.set(event.end());
          // The events of a compressed transaction all end where it does.
          return event.end().rank() < limit || event.inner();
        };
    for (long millis = 1; millis < MAX_PAUSE_MILLIS; millis *= 2) {
      if (new Dump(connections, Dump.PASSING).readAvailable(requireNonNull(reached.get()), step)) {
        return;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }
    read(requireNonNull(reached.get()), step);
  }
}
