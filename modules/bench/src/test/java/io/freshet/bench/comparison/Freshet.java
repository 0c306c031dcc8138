package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** {@code freshet run} with its defaults. */
final class Freshet {
  private Freshet() {}

  /** Writes the views file, and returns the command. */
  static ProcessBuilder prepare(
      Path launcher,
      Contender path,
      Work work,
      TestDatabase source,
      TestDatabase target,
      Path folder)
      throws IOException {
    Files.writeString(
        folder.resolve("views.sql"),
        work.views().stream()
            .map(
                view ->
                    "CREATE MATERIALIZED VIEW %s REFRESH FAST AS %s;\n"
                        .formatted(view.name(), view.query()))
            .collect(Collectors.joining()));
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    return new ProcessBuilder(
        launcher.toString(),
        "run",
        "--capture=" + Options.word(path),
        // It is not to give up on a WAL sender that is held.
        "--source=" + source.url() + "?silenceTimeout=3600",
        "--target=" + target.url(),
        "--http=127.0.0.1:" + port);
  }
}
