package io.freshet.contract.target;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Column;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Type;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A writer in a process of its own. Its tables {@code a} and {@code b} each hold one row, whose
 * {@code n} is the epoch. Every other epoch gives {@code b} other columns.
 */
public final class Counter implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;

  private Counter(Process process) {
    this.process = process;
    this.output = process.inputReader(UTF_8);
  }

  /** Starts one with a temp folder of its own, under a command that may be empty. */
  public static Counter start(List<String> wrapper, String url, Path temp) throws IOException {
    List<String> command = new ArrayList<>(wrapper);
    command.addAll(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Djava.io.tmpdir=" + temp,
            "-cp",
            System.getProperty("java.class.path"),
            Counter.class.getName()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("FRESHET_TARGET", url);
    return new Counter(builder.start());
  }

  public long pid() {
    return process.pid();
  }

  /** Reads on to a line that starts so, and returns it. */
  public String await(String start) throws IOException {
    StringBuilder passed = new StringBuilder();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(start)) {
        return line;
      }
      passed.append(line).append('\n');
    }
    throw new AssertionError("the writer ended before \"" + start + "\":\n" + passed);
  }

  /** Kills it. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] arguments) throws InterruptedException {
    DatabaseUrl url = new DatabaseUrl(requireNonNull(System.getenv("FRESHET_TARGET")));
    long end = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    try (Target target = Connector.serving(url).openTarget(url, "shop")) {
      while (System.nanoTime() - end < 0) {
        try {
          System.out.println("epoch " + step(target));
        } catch (RetriableException fault) {
          System.out.println("retry " + fault.getMessage());
          TimeUnit.MILLISECONDS.sleep(50);
        }
      }
    }
  }

  /** Writes the next epoch, and returns its number. */
  public static long step(Target target) {
    Checkpoint at = target.state(0).map(TargetState::checkpoint).orElse(null);
    if (at == null) {
      at = Checkpoint.startingAt("one", 0, 0);
      target.reset(at);
    }
    long epoch = at.epoch() + 1;
    try (TargetTransaction transaction = target.begin(at, TargetRig.after(at))) {
      for (String name : List.of("a", "b")) {
        long shape = name.equals("a") ? 0 : epoch / 2;
        Generation view =
            new Generation(
                name.charAt(0),
                new ViewTable(
                    new ViewName(null, name),
                    List.of(
                        new Column("n", Type.BIGINT, false),
                        new Column("c" + shape, Type.TEXT, true)),
                    List.of(0),
                    List.of(),
                    false,
                    0),
                "test");
        TargetRig.fill(transaction, view, TargetRig.row(1, epoch, name));
      }
      transaction.commit();
    }
    return epoch;
  }
}
