package io.freshet.postgres;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.TableName;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.value.Dialect;
import io.freshet.jdbc.Side;
import io.freshet.postgres.silence.SilenceWatch;
import io.freshet.postgres.silence.WatchedSockets;
import io.freshet.postgres.zoneless.PlainSockets;
import io.freshet.postgres.zoneless.SecureSockets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.slf4j.LoggerFactory;

/** Opens sessions on one database, and writes its names and literals. */
public final class Connections {
  /** Tells one database of a running server from all others, and needs no privilege. */
  public static final String IDENTITY =
      "SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || current_database()";

  /** The settings that fix the spelling of values to that of {@code ValueText}, as SQL rows. */
  public static final String SPELLING =
      "('TimeZone', 'UTC'), ('IntervalStyle', 'postgres'), ('extra_float_digits', '3'),"
          + " ('bytea_output', 'hex'), ('quote_all_identifiers', 'off')";

  /**
   * Also lifts the time limits that a database may set for its application, and has the server let
   * go of our locks and snapshots if our host vanishes.
   */
  private static final String SETTINGS =
      """
      SELECT pg_catalog.set_config(name, value, false)
      FROM (VALUES %s, ('standard_conforming_strings', 'on'), ('jit', 'off'),
          ('default_transaction_isolation', 'read committed'),
          ('statement_timeout', '0'), ('lock_timeout', '0'), ('transaction_timeout', '0'),
          ('idle_in_transaction_session_timeout', '0'), ('idle_session_timeout', '0'),
          ('tcp_keepalives_idle', '%s'), ('tcp_keepalives_interval', '%s'),
          ('tcp_keepalives_count', '%s')
        ) AS wanted (name, value)
      WHERE pg_catalog.current_setting(name, true) IS NOT NULL
      """
          .formatted(
              SPELLING,
              KeepAliveSockets.IDLE_SECONDS,
              KeepAliveSockets.INTERVAL_SECONDS,
              KeepAliveSockets.PROBES);

  /** The overrides that make a session one that can create and read slots. */
  public static final Map<String, String> REPLICATION =
      Map.of(
          "replication", "database",
          "preferQueryMode", "simple",
          "assumeMinServerVersion", "10",
          "socketTimeout", "0");

  private static final int OLDEST_VERSION = 14;

  /** The looks that a {@link SilenceWatch} takes within the timeout, were its probes instant. */
  private static final int LOOKS = 6;

  private final Address address;
  private final Side side;
  private final String pipelineName;
  private final Faults faults;

  /** Reads the URL, and does not yet connect. */
  public Connections(DatabaseUrl url, Side side, String pipelineName) {
    this.address = Address.parse(url, System.getenv());
    this.side = side;
    this.pipelineName = pipelineName;
    this.faults = new Faults(address, side);
  }

  /** A new session in auto-commit mode, in UTC, that spells values as {@code ValueText} does. */
  public Connection open() {
    return open(Map.of());
  }

  /** As {@link #open()}, with properties for the driver that override the URL's. */
  public Connection open(Map<String, String> overrides) {
    return setUp(connect(overrides, false));
  }

  /** A replication session that will stream the log, and ask for a reply every second. */
  public Connection openForStreaming() {
    return setUp(connect(REPLICATION, true));
  }

  private Connection setUp(Connection connection) {
    try (Statement statement = connection.createStatement()) {
      int version = connection.getMetaData().getDatabaseMajorVersion();
      if (version < OLDEST_VERSION) {
        Session.discard(connection);
        throw new FreshetException(
            side == Side.SOURCE ? ErrorCode.SOURCE_MISCONFIGURED : side.failure(),
            "%s is PostgreSQL %d".formatted(this, version),
            "Upgrade it to PostgreSQL " + OLDEST_VERSION + " or later.");
      }
      statement.execute(SETTINGS);
      return connection;
    } catch (SQLException e) {
      Session.discard(connection);
      throw translate("set up a session", e);
    }
  }

  /**
   * A new session with the server's own settings. The driver does not name its time zone, unless
   * the URL brings sockets of its own or the connection is encrypted by GSSAPI.
   */
  public Connection openInServersZone() {
    Map<String, String> sockets = new HashMap<>();
    sockets.put("socketFactory", PlainSockets.class.getName());
    sockets.put("sslfactory", SecureSockets.class.getName());
    sockets.put("socketTimeout", String.valueOf(address.silenceTimeout().toSeconds()));
    sockets.keySet().removeAll(address.properties().keySet());
    return connect(sockets, false);
  }

  private Connection connect(Map<String, String> overrides, boolean streams) {
    Properties properties = properties(20);
    properties.putAll(overrides);
    Properties probing = properties(10);
    probing.setProperty("socketTimeout", "10");
    try {
      return new SilenceWatch(
              address.silenceTimeout().dividedBy(LOOKS), streams, () -> connect(probing))
          .connect(properties, () -> connect(properties));
    } catch (SQLException e) {
      throw translate("connect", e);
    }
  }

  private Connection connect(Properties properties) throws SQLException {
    return requireNonNull(new Driver().connect(address.jdbcUrl(), properties));
  }

  private Properties properties(int secondsForEachHost) {
    Properties properties = new Properties();
    properties.setProperty("ApplicationName", "freshet " + pipelineName + " " + side.word());
    properties.setProperty("connectTimeout", String.valueOf(secondsForEachHost / 2));
    properties.setProperty(
        "loginTimeout", String.valueOf(secondsForEachHost * address.hostCount()));
    properties.setProperty("tcpKeepAlive", "true");
    properties.setProperty("socketFactory", WatchedSockets.class.getName());
    properties.setProperty("assumeMinServerVersion", "10");
    properties.setProperty("targetServerType", address.hostCount() > 1 ? "primary" : "any");
    // What the driver remembers of a host is wrong just when it matters, after a failover.
    properties.setProperty("hostRecheckSeconds", "0");
    properties.putAll(address.properties());
    return properties;
  }

  public String pipelineName() {
    return pipelineName;
  }

  /** The role that logs in. */
  public String user() {
    return address.user();
  }

  public String database() {
    return address.database();
  }

  /**
   * An error for users, which is retriable if it may pass by itself.
   *
   * @param action completes "cannot ...": {@code "read public.sales"}
   */
  public FreshetException translate(String action, SQLException cause) {
    return faults.translate(action, cause);
  }

  /** Asks the server to end the statement that a session is running, from any thread. */
  public static void cancel(Connection connection) {
    try {
      connection.unwrap(PGConnection.class).cancelQuery();
    } catch (SQLException e) {
      LoggerFactory.getLogger(Connections.class).debug("A statement could not be cancelled", e);
    }
  }

  public static String quoteIdentifier(String name) {
    return Dialect.POSTGRESQL.quote(name);
  }

  public static String quoteIdentifier(String schema, String name) {
    return quoteIdentifier(schema) + "." + quoteIdentifier(name);
  }

  public static String quoteIdentifier(TableName table) {
    return quoteIdentifier(table.schema(), table.name());
  }

  /** A string constant, for a session from {@link #open()}. */
  public static String quoteLiteral(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** The host, port and database. */
  public String label() {
    return address.toString();
  }

  /** Names the database for a message: {@code the source localhost:5432/shop}. */
  @Override
  public String toString() {
    return side.describe(address.toString());
  }
}
