package io.freshet.bench.comparison;

import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Runs a short command to its end. */
final class Commands {
  private Commands() {}

  static void run(String... command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(command[0] + " failed: " + output);
    }
  }
}
