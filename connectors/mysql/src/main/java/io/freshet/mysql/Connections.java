package io.freshet.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.TableName;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.value.Dialect;
import io.freshet.jdbc.SharedConnection;
import io.freshet.jdbc.Side;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;

/** Opens sessions on one database, and writes its names and literals. */
public final class Connections {
  /** Tells one database of a running server from all others, and needs no privilege. */
  public static final String IDENTITY =
      "SELECT CONCAT_WS(' ', @@hostname, @@port, @@server_id, @@datadir, DATABASE())";

  /** Sets the server's own SQL mode, without what the driver adds and without padding. */
  public static final String SQL_MODE =
      "sql_mode = TRIM(BOTH ',' FROM REPLACE(CONCAT(',', @@global.sql_mode, ','), ',PAD_CHAR_TO_FULL_LENGTH,', ','))";

  /** Lifts limits meant for the application. */
  private static final String SETTINGS =
      """
      SET NAMES utf8mb4, time_zone = '+00:00', autocommit = 1, sql_select_limit = 18446744073709551615, %s,
        sql_big_selects = 1, sql_safe_updates = 0, wait_timeout = 2147483, net_write_timeout = 86400,
      """
          .formatted(SQL_MODE);

  private final Address address;
  private final Side side;
  private final String programName;
  private final Faults faults;

  /** Reads the URL, and does not yet connect. */
  public Connections(DatabaseUrl url, Side side, String pipelineName) {
    this.address = Address.parse(url, System.getenv());
    this.side = side;
    this.programName = "freshet " + pipelineName + " " + side.word();
    this.faults = new Faults(address, side);
  }

  /** A new session in auto-commit mode, in UTC and utf8mb4, with the server's own SQL mode. */
  public Connection open() {
    return open(Map.of());
  }

  /** As {@link #open()}, with properties for the driver that override the URL's. */
  public Connection open(Map<String, String> overrides) {
    Connection connection = connect(overrides);
    try {
      boolean mariaDb = isMariaDb(connection);
      DatabaseMetaData server = connection.getMetaData();
      if (server.getDatabaseMajorVersion() * 100 + server.getDatabaseMinorVersion()
          < (mariaDb ? 1006 : 800)) {
        String version = server.getDatabaseProductVersion();
        SharedConnection.discard(connection);
        throw new FreshetException(
            side == Side.SOURCE ? ErrorCode.SOURCE_MISCONFIGURED : side.failure(),
            this + " has version " + version,
            "Upgrade it to " + (mariaDb ? "MariaDB 10.6" : "MySQL 8.0") + " or later.");
      }
      SharedConnection.execute(
          connection,
          SETTINGS
              + (mariaDb
                  ? "max_statement_time = 0, idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0"
                  : "max_execution_time = 0"));
      return connection;
    } catch (SQLException e) {
      SharedConnection.discard(connection);
      throw translate("set up a session", e);
    }
  }

  /**
   * A session for short statements, which any thread may use. It runs the setup when it connects.
   */
  public SharedConnection session(String setup) {
    return new SharedConnection(
        () -> open(Map.of("socketTimeout", "120000")), this::translate, setup);
  }

  public Address address() {
    return address;
  }

  public String user() {
    return address.user();
  }

  public String database() {
    return address.database();
  }

  /** The host, port and database. */
  public String label() {
    return address.toString();
  }

  /** The driver's settings for a session, with the given ones over the URL's. */
  public Configuration configuration(Map<String, String> overrides) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("connectionAttributes", "program_name:" + programName);
    properties.setProperty("connectTimeout", "20000");
    properties.setProperty("tcpKeepIdle", "20");
    properties.setProperty("tcpKeepInterval", "5");
    properties.setProperty("tcpKeepCount", "6");
    properties.setProperty("sslMode", "trust");
    properties.setProperty("allowPublicKeyRetrieval", "true");
    properties.setProperty("cacheCodecs", "true");
    properties.putAll(address.properties());
    properties.setProperty("database", address.database());
    properties.setProperty("allowLocalInfile", "false");
    properties.setProperty("allowMultiQueries", "false");
    properties.setProperty("useServerPrepStmts", "false");
    properties.setProperty("tinyInt1isBit", "false");
    properties.setProperty("yearIsDateType", "false");
    properties.putAll(overrides);
    try {
      return requireNonNull(Configuration.parse(address.jdbcUrl(), properties));
    } catch (SQLException e) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "the URL of " + this + " has a parameter with a wrong value",
          "Check its parameters against those of MariaDB Connector/J.");
    }
  }

  /**
   * An error for users: a {@link RetriableException} if it may pass by itself.
   *
   * @param action completes "cannot ...": {@code "read shop.sales"}
   */
  public FreshetException translate(String action, SQLException cause) {
    return faults.translate(action, cause);
  }

  public static boolean isMariaDb(Connection connection) throws SQLException {
    return connection
        .unwrap(org.mariadb.jdbc.Connection.class)
        .getContext()
        .getVersion()
        .isMariaDBServer();
  }

  public static String quoteIdentifier(String name) {
    return Dialect.MYSQL.quote(name);
  }

  public static String quoteIdentifier(String schema, String name) {
    return quoteIdentifier(schema) + "." + quoteIdentifier(name);
  }

  public static String quoteIdentifier(TableName table) {
    return quoteIdentifier(table.schema(), table.name());
  }

  /** A string constant that means the same in every SQL mode. */
  public static String quoteLiteral(String text) {
    return text.contains("\\") || text.isEmpty()
        ? "_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'"
        : "'" + text.replace("'", "''") + "'";
  }

  /** Names the database for a message: {@code the source localhost:3306/shop}. */
  @Override
  public String toString() {
    return side.describe(address.toString());
  }

  private Connection connect(Map<String, String> overrides) {
    try {
      try {
        return Driver.connect(configuration(overrides));
      } catch (SQLException e) {
        if (!Faults.lacksTls(e) || address.properties().containsKey("sslMode")) {
          throw e;
        }
        Map<String, String> plain = new HashMap<>(overrides);
        plain.put("sslMode", "disable");
        return Driver.connect(configuration(plain));
      }
    } catch (SQLException e) {
      throw translate("connect", e);
    }
  }
}
