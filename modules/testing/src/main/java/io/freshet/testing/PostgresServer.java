package io.freshet.testing;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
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

  private final String address;
  private final Runnable stop;
  private final AtomicInteger databases = new AtomicInteger();

  private PostgresServer(String address, Runnable stop) {
    this.address = address;
    this.stop = stop;
  }

  /** The one server that all tests of this JVM share. It stops when the JVM does. */
  public static PostgresServer shared() {
    return Shared.SERVER;
  }

  /** A server of the caller's own, ready for logical replication unless the settings differ. */
  public static PostgresServer start(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(DEFAULTS);
    all.putAll(settings);
    return Docker.answers() ? inContainer(all) : embedded(all);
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
    stop.run();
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

  private static PostgresServer embedded(Map<String, String> settings) {
    try {
      // Passwords are checked, as they are in the container, for all but the superuser.
      Path rules = Files.createTempFile("freshet-hba", ".conf");
      rules.toFile().deleteOnExit();
      Files.writeString(
          rules,
          "host all " + SUPERUSER + " samehost trust\nhost all all samehost scram-sha-256\n");
      EmbeddedPostgres.Builder builder =
          EmbeddedPostgres.builder()
              .setPGStartupWait(Duration.ofMinutes(1))
              .setServerConfig("hba_file", rules.toString());
      settings.forEach(builder::setServerConfig);
      EmbeddedPostgres server = builder.start();
      return new PostgresServer("127.0.0.1:" + server.getPort(), () -> stop(server));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void stop(EmbeddedPostgres server) {
    try {
      server.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Shared {
    static final PostgresServer SERVER = start(Map.of());
  }
}
