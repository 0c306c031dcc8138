package io.freshet.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.PostgresServer;
import io.freshet.testing.SqlCase;
import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A source, a target and {@code ./freshet run} between them, with its defaults and a PostgreSQL
 * that syncs its writes. A view of one row, {@code pulse}, tells when a commit has arrived.
 */
final class Stand implements AutoCloseable {
  private static final Path LAUNCHER = Path.of("..", "..", "freshet").toAbsolutePath();
  private static final Duration PATIENCE = Duration.ofMinutes(30);
  private static final String PULSE =
      "CREATE MATERIALIZED VIEW pulse AS SELECT MAX(n) AS n FROM beats;\n";

  private final PostgresServer server = PostgresServer.start(Map.of("fsync", "on"));
  final TestDatabase source = server.createDatabase();
  final TestDatabase target = server.createDatabase();
  private final Path folder;
  private final String http;
  private String views = "";
  private Process running;
  private long beats;

  Stand(Path folder) throws IOException, InterruptedException {
    this.folder = folder;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      http = "127.0.0.1:" + free.getLocalPort();
    }
    source.execute(
        "CREATE TABLE beats (id int PRIMARY KEY, n bigint); INSERT INTO beats VALUES (1, 0)");
    finish(launch("--help")); // It builds, outside the timings.
  }

  void define(String text) throws IOException {
    views = text;
    Files.writeString(folder.resolve("views.sql"), PULSE + text);
  }

  /** Starts Freshet, and returns how long it takes to show all that the source has. */
  Duration start() throws IOException, InterruptedException {
    running = launch("run");
    return delay();
  }

  void stop() throws InterruptedException {
    running.destroy();
    finish(running);
  }

  void kill() {
    running.destroyForcibly().onExit().join();
  }

  /** As Linux tells it. */
  long peakResidentBytes() throws IOException {
    String status = Files.readString(Path.of("/proc/" + running.pid() + "/status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1")) << 10;
  }

  /** In the data directory, while Freshet is not running. */
  long storedBytes() throws IOException {
    try (Stream<Path> paths = Files.walk(folder.resolve("freshet-data"))) {
      // Kafka's indexes are sparse files.
      return paths
          .filter(path -> !path.toString().endsWith("index"))
          .mapToLong(path -> path.toFile().length())
          .sum();
    }
  }

  Process launch(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(LAUNCHER.toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "FRESHET_SOURCE",
                source.url(),
                "FRESHET_TARGET",
                target.url(),
                "FRESHET_HTTP",
                http));
    return builder
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
        .start();
  }

  void finish(Process command) throws InterruptedException {
    assertThat(command.waitFor()).as(this::output).isZero();
  }

  /** Commits in the source, and returns how long the target takes to show that. */
  Duration delay() throws InterruptedException {
    return delay(() -> {});
  }

  /** The same, with something to do between its looks. */
  Duration delay(Runnable meanwhile) throws InterruptedException {
    source.execute("UPDATE beats SET n = " + ++beats);
    long began = System.nanoTime();
    while (target.value("SELECT to_regclass('pulse')") == null
        || !String.valueOf(beats).equals(target.value("TABLE pulse"))) {
      Duration waited = Duration.ofNanos(System.nanoTime() - began);
      assertThat(running.isAlive() && waited.compareTo(PATIENCE) < 0).as(this::output).isTrue();
      meanwhile.run();
      Thread.sleep(Math.min(250, 2 + waited.toMillis() / 100));
    }
    return Duration.ofNanos(System.nanoTime() - began);
  }

  /**
   * Compares each view with the source's answer, by its number of rows and a sum of their hashes.
   */
  void assertRight() throws InterruptedException {
    delay();
    String digest = "SELECT COUNT(*), SUM(hashtextextended(ROW(%s)::text, 0)) FROM (%s) AS answer";
    for (SqlCase.View view : SqlCase.parseViews(views)) {
      String columns =
          target.value(
              "SELECT string_agg(attname, ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = '%s'::regclass AND attnum > 0 AND attname !~ '^_freshet'"
                  .formatted(view.name()));
      assertThat(target.rows(digest.formatted(columns, "TABLE " + view.name())))
          .as(view.name())
          .isEqualTo(source.rows(digest.formatted(columns, view.query())));
    }
  }

  static void report(String format, Object... values) {
    System.out.println("| " + String.format(Locale.ROOT, format, values));
  }

  static double seconds(Duration time) {
    return time.toMillis() / 1000.0;
  }

  @Override
  public void close() {
    if (running != null) {
      kill();
    }
    server.close();
  }

  private Path log() {
    return folder.resolve("output.txt");
  }

  private String output() {
    try {
      return Files.readString(log());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
