package io.freshet.postgres;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.TableName;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.postgres.silence.SilenceWatch;
import io.freshet.postgres.silence.WatchedSockets;
import io.freshet.postgres.zoneless.PlainSockets;
import io.freshet.postgres.zoneless.SecureSockets;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;
import org.slf4j.LoggerFactory;

/** Opens sessions on one database, writes its names and literals, and explains its errors. */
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

  /** What a database is to the pipeline, which its errors say. */
  public enum Role {
    SOURCE(ErrorCode.SOURCE_FAILED),
    TARGET(ErrorCode.TARGET_FAILED);

    private final ErrorCode failure;

    Role(ErrorCode failure) {
      this.failure = failure;
    }

    private String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Address address;
  private final Role role;
  private final String pipelineName;

  /** Reads the URL, and does not yet connect. */
  public Connections(DatabaseUrl url, Role role, String pipelineName) {
    this.address = Address.parse(url, System.getenv());
    this.role = role;
    this.pipelineName = pipelineName;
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
            role == Role.SOURCE ? ErrorCode.SOURCE_MISCONFIGURED : role.failure,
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
    properties.setProperty("ApplicationName", "freshet " + pipelineName + " " + role.word());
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
   * An error for users: a {@link RetriableException} if it may pass by itself.
   *
   * @param action completes "cannot ...": {@code "read public.sales"}
   */
  public FreshetException translate(String action, SQLException cause) {
    String state = Objects.toString(cause.getSQLState(), "");
    String message = "cannot %s (%s): %s".formatted(action, this, message(cause));
    // The driver rejects the connection itself when the server wants a password and it has none.
    if (state.startsWith("28") || state.equals("08004")) {
      return new FreshetException(
          ErrorCode.LOGIN_REFUSED,
          message,
          "Check the user and password in the URL, PGPASSWORD or ~/.pgpass, the URL's sslmode, and"
              + " that pg_hba.conf admits "
              + quoteIdentifier(user())
              + " from this host.",
          cause);
    } else if (isCertificateFault(cause)) {
      return new FreshetException(
          ErrorCode.LOGIN_REFUSED,
          message,
          "Check that sslrootcert names the authority of the server's certificate, that the certificate names the URL's host, and that sslcert and sslkey can be read.",
          cause);
    } else if (state.equals("25006")) {
      return new RetriableException(
          role.failure,
          message,
          "Let the %s's address lead to a primary server that takes writes.".formatted(role.word()),
          cause);
    } else if (state.equals("3D000")) {
      return new FreshetException(
          ErrorCode.DATABASE_UNREACHABLE,
          message,
          "Correct the database's name in the URL, or run: CREATE DATABASE %s;"
              .formatted(quoteIdentifier(database())),
          cause);
    } else if (state.equals("42501")) {
      return new FreshetException(
          ErrorCode.PRIVILEGE_MISSING,
          message,
          "Grant that privilege to " + quoteIdentifier(user()) + ".",
          cause);
    } else if (state.matches("08...|57P0.")) {
      return new RetriableException(
          ErrorCode.DATABASE_UNREACHABLE,
          message,
          "Check that PostgreSQL is running and listens at " + address.hosts() + ".",
          cause);
    } else if (state.matches("40...|53...|55P03|55006|57014|58030|25P0[34]")) {
      // A deadlock, a lack of resources, a lock or object in use, a cancelled statement, a failing
      // disk.
      return new RetriableException(
          role.failure, message, "Try again. If it persists, see the server's log.", cause);
    }
    return new FreshetException(role.failure, message, "See the server's log.", cause);
  }

  /** The driver gives these the state of a lost connection, but they do not pass by themselves. */
  private static boolean isCertificateFault(SQLException fault) {
    for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
      if (cause instanceof GeneralSecurityException || cause instanceof FileNotFoundException) {
        return true;
      }
    }
    return String.valueOf(fault.getMessage()).contains("PgjdbcHostnameVerifier");
  }

  /** The server's own words, without the driver's decoration. */
  public static String message(SQLException fault) {
    ServerErrorMessage server =
        fault instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    if (server != null) {
      return String.valueOf(server.getMessage());
    }
    if (fault.getCause() instanceof UnknownHostException unknown) {
      return "unknown host " + unknown.getMessage();
    }
    return fault.getCause() instanceof IOException io && io.getMessage() != null
        ? io.getMessage()
        : String.valueOf(fault.getMessage());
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
    return '"' + name.replace("\"", "\"\"") + '"';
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
    return "the " + role.word() + " " + address;
  }
}
