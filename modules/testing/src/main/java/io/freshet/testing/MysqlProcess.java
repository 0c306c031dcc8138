package io.freshet.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A local server, in a temporary directory. */
final class MysqlProcess implements MysqlServer.Host {
  /**
   * Runs the server until its input ends, as it does also when the JVM is killed, and then removes
   * the directory. A line of input shuts the server down instead, and keeps the data.
   */
  private static final String SUPERVISOR =
      """
      directory=$1; shift
      "$@" & server=$!
      if read -r line; then kill $server; wait; else kill -9 $server; wait; rm -rf "$directory"; fi
      """;

  private final Path directory;
  private final int port;
  private final List<String> command;
  private @Nullable Process supervisor;

  MysqlProcess(MysqlBinary binary, List<String> options) {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      directory = Files.createTempDirectory("freshet-mysqld");
      MysqlBinary.run("cp", "-R", binary.template().toString(), directory + "/data");
      port = free.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    command =
        new ArrayList<>(
            List.of(
                "sh",
                "-c",
                SUPERVISOR,
                "sh",
                directory.toString(),
                binary.program().toString(),
                "--no-defaults",
                MysqlBinary.userOption(),
                binary.redoOption(),
                "--datadir=" + directory + "/data",
                "--tmpdir=" + directory,
                "--socket=" + directory + "/socket",
                "--bind_address=127.0.0.1",
                "--port=" + port));
    command.addAll(options);
  }

  @Override
  public String address() {
    return "127.0.0.1:" + port;
  }

  @Override
  public void start() {
    try {
      supervisor =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(directory.resolve("log").toFile())
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    MysqlServer.await(address(), () -> !log().contains("Aborting"), this::log);
  }

  @Override
  public void stop() {
    end("stop\n");
  }

  @Override
  public void close() {
    end("");
    MysqlBinary.run("rm", "-rf", directory.toString());
  }

  private void end(String input) {
    Process process = supervisor;
    supervisor = null;
    if (process != null) {
      try (OutputStream stream = process.getOutputStream()) {
        stream.write(input.getBytes(UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      process.onExit().join();
    }
  }

  private String log() {
    try {
      return new String(Files.readAllBytes(directory.resolve("log")), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
