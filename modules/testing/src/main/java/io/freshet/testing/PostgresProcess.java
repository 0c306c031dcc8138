package io.freshet.testing;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An embedded PostgreSQL whose files and port outlast a stop. The system property {@code
 * postgres.archive} names a {@code .txz} of other binaries to run, such as an older version's.
 */
final class PostgresProcess {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** Passwords are checked, as they are in the container, for all but the superuser. */
  private static final String RULES =
      """
      host all,replication postgres samehost trust
      host all all samehost scram-sha-256
      """;

  private final Path folder;
  private final Path data;
  private final Map<String, String> settings;
  private @Nullable EmbeddedPostgres running;
  private int port;

  PostgresProcess(Map<String, String> settings) throws IOException {
    this.settings = settings;
    folder = Files.createTempDirectory("freshet-postgres");
    data = folder.resolve("data");
    Files.writeString(folder.resolve("rules"), RULES);
    Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
  }

  synchronized String address() {
    return "127.0.0.1:" + port;
  }

  synchronized void start() throws IOException {
    if (running != null) {
      return;
    }
    EmbeddedPostgres.Builder builder =
        EmbeddedPostgres.builder()
            .setPGStartupWait(PATIENCE)
            .setDataDirectory(data)
            .setCleanDataDirectory(false)
            .setRegisterShutdownHook(false)
            .setPort(port)
            .setServerConfig("unix_socket_directories", "")
            .setServerConfig("hba_file", folder.resolve("rules").toString());
    String archive = System.getProperty("postgres.archive");
    if (archive != null) {
      builder.setPgBinaryResolver((system, machine) -> Files.newInputStream(Path.of(archive)));
    }
    settings.forEach(builder::setServerConfig);
    running = builder.start();
    port = running.getPort();
  }

  synchronized void stop(boolean immediately) throws IOException {
    if (running == null) {
      return;
    }
    Path pid = data.resolve("postmaster.pid");
    if (immediately) {
      String process = Files.readAllLines(pid).get(0);
      new ProcessBuilder("sh", "-c", "kill -QUIT " + Long.parseLong(process))
          .start()
          .onExit()
          .join();
      // Closing would log an error about a server that is gone, so its lock is let go this way.
      Files.delete(data.resolve("epg-lock"));
    } else {
      running.close();
    }
    running = null;
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (Files.exists(pid)) {
      if (System.nanoTime() - deadline > 0) {
        throw new IOException("PostgreSQL at " + address() + " does not stop");
      }
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }

  /** Another server, not yet started, with the files of this one, which is stopped. */
  synchronized PostgresProcess copy() throws IOException {
    PostgresProcess copy = new PostgresProcess(settings);
    try (Stream<Path> paths = Files.walk(data)) {
      for (Path path : paths.toList()) {
        Files.copy(
            path, copy.data.resolve(data.relativize(path)), StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
    return copy;
  }

  /** Makes a copy into a standby that can take over its primary's failover slots. */
  synchronized void follow(PostgresProcess primary, String slot) throws IOException {
    delete(data.resolve("pg_replslot"));
    Files.createDirectory(data.resolve("pg_replslot"));
    Files.createFile(data.resolve("standby.signal"));
    Files.writeString(
        data.resolve("postgresql.auto.conf"),
        """
        primary_conninfo = 'host=127.0.0.1 port=%d user=postgres dbname=postgres'
        primary_slot_name = '%s'
        hot_standby_feedback = on
        sync_replication_slots = on
        """
            .formatted(primary.port, slot),
        StandardOpenOption.APPEND);
  }

  synchronized void remove() {
    try {
      stop(false);
      if (Files.exists(folder)) {
        delete(folder);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void delete(Path tree) throws IOException {
    try (Stream<Path> paths = Files.walk(tree)) {
      paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    }
  }
}
