package io.freshet.testing;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Assumptions;

/**
 * A MySQL or MariaDB server with a row-based binary log, whose administrator is {@code root}. A
 * test that asks for one where there is neither Docker nor a binary is skipped, or fails if the
 * variable {@code FRESHET_REQUIRE_SERVERS} is set.
 */
public final class MysqlServer implements AutoCloseable {
  static final String ROOT = "root";

  /** The two servers that speak MySQL's protocol. */
  public enum Flavor {
    MYSQL,
    MARIADB;

    /** That of its URLs. */
    public String scheme() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Where the server's process runs. */
  interface Host extends AutoCloseable {
    String address();

    void start();

    void stop();

    @Override
    void close();
  }

  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry("server_id", "1"),
          Map.entry("log_bin", "binlog"),
          Map.entry("loose_binlog_format", "ROW"),
          Map.entry("binlog_row_metadata", "FULL"),
          Map.entry("sync_binlog", "0"),
          Map.entry("innodb_flush_log_at_trx_commit", "2"),
          Map.entry("innodb_doublewrite", "OFF"),
          Map.entry("innodb_flush_method", "nosync"),
          Map.entry("innodb_use_native_aio", "OFF"),
          Map.entry("innodb_buffer_pool_size", "64M"),
          Map.entry("innodb_buffer_pool_load_at_startup", "OFF"),
          Map.entry("performance_schema", "OFF"),
          Map.entry("skip_name_resolve", "ON"),
          Map.entry("loose_mysqlx", "OFF"),
          Map.entry("max_allowed_packet", "64M"),
          Map.entry("character_set_server", "utf8mb4"),
          Map.entry("default_time_zone", "+00:00"));

  private static final Map<Flavor, MysqlServer> SHARED = new EnumMap<>(Flavor.class);
  private static final Set<Flavor> MISSED = ConcurrentHashMap.newKeySet();

  private final Flavor flavor;
  private final Host host;
  private final AtomicInteger databases = new AtomicInteger();

  private MysqlServer(Flavor flavor, Host host) {
    this.flavor = flavor;
    this.host = host;
  }

  /** The one server of a flavour that all tests of this JVM share. It stops when the JVM does. */
  public static MysqlServer shared(Flavor flavor) {
    synchronized (SHARED) {
      return SHARED.computeIfAbsent(flavor, unused -> start(flavor, Map.of()));
    }
  }

  /**
   * A server of the caller's own.
   *
   * @param settings options of the server's command line, with underscores; one whose value is
   *     empty is given without any, as {@code skip_log_bin} must be
   */
  public static MysqlServer start(Flavor flavor, Map<String, String> settings) {
    Map<String, String> all = new LinkedHashMap<>(DEFAULTS);
    all.putAll(settings);
    List<String> options = new ArrayList<>();
    all.forEach((name, value) -> options.add("--" + name + (value.isEmpty() ? "" : "=" + value)));
    Host host =
        Docker.answers()
            ? new MysqlContainer(flavor, options)
            : new MysqlProcess(MysqlBinary.find(flavor).orElseGet(() -> skip(flavor)), options);
    MysqlServer server = new MysqlServer(flavor, host);
    try {
      server.resume();
    } catch (RuntimeException fault) {
      host.close();
      throw fault;
    }
    return server;
  }

  public Flavor flavor() {
    return flavor;
  }

  /** The host and port. */
  public String address() {
    return host.address();
  }

  /** A new, empty database in utf8mb4, with the server's default collation. */
  public MysqlDatabase createDatabase() {
    return createDatabase("");
  }

  /** A new, empty database, with options of CREATE DATABASE. */
  public MysqlDatabase createDatabase(String options) {
    String name = "test" + databases.incrementAndGet();
    administer("CREATE DATABASE " + name + " " + options);
    return new MysqlDatabase(this, name);
  }

  /** Runs statements as the administrator, outside any database. */
  public void administer(String sql) {
    try (Connection connection = connect("")) {
      MysqlDatabase.execute(connection, sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage() + " in: " + sql, e);
    }
  }

  /** Shuts it down, and keeps its data and its address for {@link #resume}. */
  public void stop() {
    host.stop();
  }

  /** Starts it after {@link #stop}, and waits until it answers. */
  public void resume() {
    host.start();
  }

  public void restart() {
    stop();
    resume();
  }

  @Override
  public void close() {
    host.close();
  }

  Connection connect(String database) throws SQLException {
    return connect(address(), database);
  }

  /** Waits for a server that is starting, for as long as it is alive. */
  static void await(String address, BooleanSupplier alive, Supplier<String> log) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(3);
    while (true) {
      try {
        connect(address, "").close();
        return;
      } catch (SQLException e) {
        if (!alive.getAsBoolean() || System.nanoTime() - deadline > 0) {
          throw new IllegalStateException("the server did not start:\n" + log.get(), e);
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
      }
    }
  }

  private static Connection connect(String address, String database) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("user", ROOT);
    properties.setProperty("password", ROOT);
    properties.setProperty("allowMultiQueries", "true");
    properties.setProperty("allowPublicKeyRetrieval", "true");
    properties.setProperty("tinyInt1isBit", "false");
    properties.setProperty("yearIsDateType", "false");
    return requireNonNull(
        new org.mariadb.jdbc.Driver()
            .connect("jdbc:mariadb://" + address + "/" + database, properties));
  }

  private static MysqlBinary skip(Flavor flavor) {
    String reason =
        "there is no Docker, and no %s server on PATH, in /usr/sbin or under MYSQL_HOME"
            .formatted(flavor == Flavor.MYSQL ? "MySQL" : "MariaDB");
    if (System.getenv("FRESHET_REQUIRE_SERVERS") != null) {
      throw new IllegalStateException("FRESHET_REQUIRE_SERVERS is set, but " + reason);
    }
    if (MISSED.add(flavor)) {
      System.err.println("Skipping the tests that need " + flavor.scheme() + ": " + reason + ".");
    }
    return Assumptions.abort(reason);
  }
}
