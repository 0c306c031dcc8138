package io.freshet.testing;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A main class in a child process with this one's class path. It ends when this JVM does. */
public final class JavaProcess implements AutoCloseable {
  private final Process process;

  private JavaProcess(Process process) {
    this.process = process;
  }

  /** Starts it, and appends all that it prints to a file. */
  public static JavaProcess start(
      Class<?> main, int heapMebibytes, Path output, String... arguments) {
    return start(main, heapMebibytes, List.of(), output, arguments);
  }

  /** The same, with further options for Java. */
  public static JavaProcess start(
      Class<?> main, int heapMebibytes, List<String> options, Path output, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-Xmx" + heapMebibytes + "m",
            "-XX:+UseSerialGC",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-XX:TieredStopAtLevel=1",
            "-XX:+ExitOnOutOfMemoryError"));
    command.addAll(options);
    String logging = System.getProperty("logback.configurationFile");
    if (logging != null) {
      command.add("-Dlogback.configurationFile=" + logging);
    }
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()))
              .start();
      Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
      return new JavaProcess(process);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** For the child: ends it once its parent has gone, even if that was killed. */
  public static void haltWithParent() throws IOException {
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(1);
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public long id() {
    return process.pid();
  }

  /** Completes with its exit status. */
  public CompletableFuture<Integer> exit() {
    return process.onExit().thenApply(Process::exitValue);
  }

  /** With SIGTERM. It does not wait. */
  public void terminate() {
    signal("TERM");
  }

  /** Has it print its threads' stacks. */
  public void printThreads() {
    signal("QUIT");
  }

  public void freeze() {
    signal("STOP");
  }

  public void wake() {
    signal("CONT");
  }

  /** Kills it with SIGKILL, and returns once it has gone. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private void signal(String name) {
    try {
      Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
      if (kill.onExit().join().exitValue() != 0) {
        throw new IllegalStateException("the process " + process.pid() + " has ended");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
