package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.freshet.pipeline.stage.Outcomes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** The launcher's main class in a Java process of its own, with a temp folder of its own. */
final class FreshetProcess implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(4);

  private static final Pattern API = Pattern.compile("The API is at (\\S+:\\d+)\\.");

  private final Path temp;
  private final Path out;
  private final Path err;
  private final Process process;

  /** Starts a command in a working directory. Its API gets any free port. */
  FreshetProcess(Path folder, String... arguments) throws IOException {
    this(folder, List.of(), arguments);
  }

  /** The same, through a command that prepares something and then becomes Java. */
  FreshetProcess(Path folder, List<String> wrapper, String... arguments) throws IOException {
    temp = Files.createTempDirectory(folder, "temp");
    out = Files.createTempFile(folder, "out", ".txt");
    err = Files.createTempFile(folder, "err", ".txt");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                "-Djava.io.tmpdir=" + temp,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    command.addAll(0, wrapper);
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("FRESHET_"));
    builder.environment().put("FRESHET_HTTP", "127.0.0.1:0");
    process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  /** The address of its API, once it has started. */
  String address() throws IOException {
    awaitWhileRunning(() -> API.matcher(Files.readString(err)).find());
    return API.matcher(Files.readString(err)).results().findFirst().orElseThrow().group(1);
  }

  void awaitWhileRunning(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .atMost(PATIENCE)
        .until(
            () -> {
              assertThat(process.isAlive()).as(Files.readString(err)).isTrue();
              return condition.call();
            });
  }

  /** Runs, in this process, a command that calls its API. */
  Outcome call(String... arguments) throws IOException {
    return Outcome.of(Map.of("FRESHET_HTTP", address()), List.of(arguments));
  }

  /** As {@link #call}, without waiting. */
  Future<Outcome> begin(String... arguments) {
    return Outcomes.inBackground("call", () -> call(arguments));
  }

  long pid() {
    return process.pid();
  }

  /** What it has printed so far. */
  Outcome printed() throws IOException {
    return new Outcome(0, Files.readString(out), Files.readString(err));
  }

  void catchUp() throws IOException {
    call("wait", "--timeout", PATIENCE.toSeconds() + "s").succeeded();
  }

  Outcome terminate() throws IOException, InterruptedException {
    process.destroy();
    return end();
  }

  /** Waits for it to end, and asserts that it has left nothing in the temp folder. */
  Outcome end() throws IOException, InterruptedException {
    assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
        .as(Files.readString(err))
        .isTrue();
    assertThat(temp).isEmptyDirectory();
    return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  /** As {@code kill -9}. */
  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
