package io.freshet.bench.comparison;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A contender's process, which does not outlive this one. */
final class Running implements AutoCloseable {
  private final Process process;
  private final Path log;
  private final Thread killer = new Thread(this::kill);

  Running(ProcessBuilder command, Path folder, Path log) throws IOException {
    this.log = log;
    process =
        command
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(killer);
  }

  long pid() {
    return process.pid();
  }

  double cpuSeconds() {
    requireAlive();
    return process.info().totalCpuDuration().orElseThrow().toMillis() / 1000.0;
  }

  /** As Linux tells it. */
  double peakResidentMebibytes() throws IOException {
    String status = Files.readString(Path.of("/proc/" + pid() + "/status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1")) / 1024.0;
  }

  void requireAlive() {
    if (!process.isAlive()) {
      throw new IllegalStateException(
          "The process ended with status " + process.exitValue() + ". See " + log);
    }
  }

  /** Asks first, so that a profiler can write its recording. */
  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 15, TimeUnit.SECONDS).join();
    kill();
    Runtime.getRuntime().removeShutdownHook(killer);
  }

  private void kill() {
    process.destroyForcibly().onExit().join();
  }
}
