package io.freshet.bench.comparison;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Runs the turns that the results still lack, and reports all of them. It fails on a wrong answer
 * or a stall, not on a target that is missed.
 */
public final class ComparisonBenchmark {
  /** No checkpoint falls into a measurement, and a WAL sender may be held for long. */
  private static final Map<String, String> SERVER =
      Map.of(
          "fsync", "on",
          "shared_buffers", "1GB",
          "maintenance_work_mem", "512MB",
          "max_wal_size", "16GB",
          "checkpoint_timeout", "1h",
          "wal_sender_timeout", "1h",
          "jit", "off");

  private final Options options = Options.fromSystemProperties();
  private final List<String> failures = new ArrayList<>();

  public static void main(String[] none) throws Exception {
    new ComparisonBenchmark().run();
  }

  @Test
  void run() throws IOException, InterruptedException {
    Path output = Files.createDirectories(options.output());
    Results results =
        new Results(output.resolve("results.jsonl"), options.rows(), options.backlog());
    Map<Workload, List<Turn>> due = due(results);
    if (!due.isEmpty()) {
      fetchTools(due.values().stream().flatMap(List::stream).map(Turn::contender).toList());
      try (PostgresServer server = PostgresServer.start(SERVER)) {
        for (List<Turn> turns : due.values()) {
          take(turns, server, results);
        }
      }
    }
    String report = Report.of(results);
    Files.writeString(output.resolve("report.md"), report);
    Files.writeString(output.resolve("comparison.svg"), Plot.of(results));
    System.out.printf(
        "%n%s%nThe results, this report, the plot and the logs are in %s%n", report, output);
    assertThat(failures).as("turns that failed").isEmpty();
  }

  private Map<Workload, List<Turn>> due(Results results) {
    Map<Workload, List<Turn>> due = new LinkedHashMap<>();
    for (Workload workload : options.workloads()) {
      for (int number = 1; number <= (workload == Workload.PACE ? options.loads() : 1); number++) {
        for (Contender contender : options.contenders()) {
          boolean racesLoad = contender.isFreshet() || contender == Contender.FLINK;
          if (!workload.admits(contender) || (number > 1 && !racesLoad)) {
            continue;
          }
          Turn turn = Turn.of(workload, contender, number, options);
          if (results.has(turn) && !options.again()) {
            turn.say("is among the results; -Dbench.again=true takes it again");
          } else {
            due.computeIfAbsent(workload, unused -> new ArrayList<>()).add(turn);
          }
        }
      }
    }
    return due;
  }

  /** Builds and downloads outside the timings, and fails before them if something is missing. */
  private void fetchTools(List<Contender> contenders) throws IOException, InterruptedException {
    if (contenders.contains(Contender.POSTGRES)) {
      Commands.run("pg_recvlogical", "--version");
    }
    if (contenders.stream().anyMatch(Contender::isFreshet)) {
      Commands.run(options.launcher().toString(), "--help");
    }
    if (contenders.contains(Contender.FLINK) || contenders.contains(Contender.FLINK_DELAY)) {
      Flink.classPath(options.root());
    }
  }

  /** Builds one workload's tables. Each turn gets a copy, and the last one the original. */
  private void take(List<Turn> turns, PostgresServer server, Results results)
      throws IOException, InterruptedException {
    Work work = turns.get(0).workload().work(options);
    TestDatabase built = server.createDatabase();
    Source.build(work, built);
    Answers answers = new Answers(work, built);
    for (Iterator<Turn> rest = turns.iterator(); rest.hasNext(); ) {
      Turn turn = rest.next();
      long began = System.nanoTime();
      Path folder = Files.createTempDirectory(options.output(), turn.name());
      try (TestDatabase target = server.createDatabase();
          Source source =
              new Source(work, rest.hasNext() ? built.copy() : built, turn.contender())) {
        if (turn.contender() == Contender.POSTGRES) {
          new PostgresAlone(options, turn, source).run();
        } else {
          new Life(options, turn, source, answers, target).run(folder);
        }
        results.add(turn);
        turn.say("done in %.0f s", (System.nanoTime() - began) / 1e9);
      } catch (IOException | ExecutionException | IllegalStateException e) {
        turn.say("FAILED: %s", e.getMessage());
        failures.add(turn.name() + ": " + e.getMessage());
      } finally {
        try (Stream<Path> paths = Files.walk(folder)) {
          paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
      }
    }
  }
}
