package io.freshet.testing;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** A PostgreSQL server whose superuser is {@code postgres}. */
public final class PostgresServer implements AutoCloseable {
  static final String SUPERUSER = "postgres";

  private static final Map<String, String> DEFAULTS =
      Map.of(
          "wal_level", "logical",
          "max_wal_senders", "50",
          "max_replication_slots", "50",
          "max_connections", "200",
          "timezone", "UTC",
          "fsync", "off",
          "synchronous_commit", "on");

  /** The two ways to stop, as {@code pg_ctl} names them. */
  public enum Stop {
    FAST,
    /** As in a crash: the next start recovers from the log. */
    IMMEDIATE
  }

  private interface Step {
    void run(PostgresProcess process) throws IOException;
  }

  private final String address;
  private final Runnable remove;
  private final @Nullable PostgresProcess process;
  private final AtomicInteger databases = new AtomicInteger();
  private final AtomicInteger starts = new AtomicInteger();

  private PostgresServer(String address, Runnable remove) {
    this.address = address;
    this.remove = remove;
    this.process = null;
  }

  private PostgresServer(PostgresProcess process) throws IOException {
    process.start();
    this.address = process.address();
    this.remove = process::remove;
    this.process = process;
  }

  /** The one server that all tests of this JVM share. It stops when the JVM does. */
  public static PostgresServer shared() {
    return Shared.SERVER;
  }

  /**
   * An embedded server of the caller's own, ready for logical replication unless the settings
   * differ.
   */
  public static PostgresServer start(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(DEFAULTS);
    all.putAll(settings);
    try {
      return new PostgresServer(new PostgresProcess(all));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Stops the server, and keeps its files and its port for {@link #startAgain}. */
  public void stop(Stop how) {
    control(own -> own.stop(how == Stop.IMMEDIATE));
  }

  /** Each of its {@link TestDatabase}s connects again by itself. */
  public void startAgain() {
    control(PostgresProcess::start);
    starts.incrementAndGet();
  }

  public void restart(Stop how) {
    stop(how);
    startAgain();
  }

  /** Restarts the server, and starts another from a backup of its files, slots included. */
  public PostgresServer copy() {
    return copy(copy -> {});
  }

  /** Restarts the server, and starts a standby that follows it through the slot {@code standby}. */
  public PostgresServer standby() {
    administer("SELECT pg_create_physical_replication_slot('standby', true)");
    return copy(copy -> copy.follow(requireNonNull(process), "standby"));
  }

  private PostgresServer copy(Step prepare) {
    stop(Stop.FAST);
    try {
      PostgresProcess copy = requireNonNull(process).copy();
      prepare.run(copy);
      startAgain();
      PostgresServer server = new PostgresServer(copy);
      server.databases.set(databases.get());
      return server;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void control(Step step) {

    try {
      step.run(requireNonNull(process, "only an embedded server can be stopped"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  int starts() {
    return starts.get();
  }

  /** A new, empty database in UTF-8 with the C locale. */
  public TestDatabase createDatabase() {
    return createDatabase("LOCALE 'C'");
  }

  /** A new, empty database in UTF-8, with further options of CREATE DATABASE. */
  public TestDatabase createDatabase(String options) {
    return create("TEMPLATE template0 ENCODING 'UTF8' " + options);
  }

  TestDatabase create(String options) {
    String name = "test" + databases.incrementAndGet();
    administer("CREATE DATABASE " + name + " " + options);
    return new TestDatabase(this, name);
  }

  /** The host and port. */
  public String address() {
    return address;
  }

  Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://" + address + "/" + database + "?preferQueryMode=simple",
        SUPERUSER,
        SUPERUSER);
  }

  void administer(String sql) {
    try (Connection connection = connect("postgres");
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  @Override
  public void close() {
    remove.run();
  }

  private static PostgresServer inContainer(Map<String, String> settings) {
    List<String> command = new ArrayList<>(List.of("postgres"));
    settings.forEach((name, value) -> command.addAll(List.of("-c", name + "=" + value)));
    PostgreSQLContainer container =
        new PostgreSQLContainer("postgres:18")
            .withUsername(SUPERUSER)
            .withPassword(SUPERUSER)
            .withCommand(command.toArray(String[]::new));
    container.start();
    return new PostgresServer(
        container.getHost() + ":" + container.getFirstMappedPort(), container::stop);
  }

  private static final class Shared {
    static final PostgresServer SERVER = Docker.answers() ? inContainer(DEFAULTS) : start(Map.of());
  }
}
