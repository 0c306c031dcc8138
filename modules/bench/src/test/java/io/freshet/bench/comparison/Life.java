package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/** Takes one process of Freshet or Flink through the measurements of its turn. */
record Life(Options options, Turn turn, Source source, Answers answers, TestDatabase target) {
  private static final int WARM_UP_WINDOWS = 6;

  void run(Path folder) throws IOException, InterruptedException, ExecutionException {
    Contender contender = turn.contender();
    ProcessBuilder command =
        contender.isFreshet()
            ? Freshet.prepare(
                options.launcher(), contender, source.work, source.database, target, folder)
            : new Flink(source.work, source.database, target, contender == Contender.FLINK_DELAY)
                .prepare(options.root(), folder);
    Map<String, String> expected = answers.afterDrains(0, source.database);
    long began = System.nanoTime();
    try (Running process =
        new Running(command, folder, options.output().resolve(turn.name() + ".log"))) {
      turn.say("pid %d", process.pid());
      Watch watch = new Watch(source.work, answers, target, process, options.patience());
      load(watch, began, expected);
      if (turn.number() > 1) {
        return;
      }
      // This mark comes through the log, so the log is now being read.
      watch.awaitMark(source.mark());
      for (int i = 1; i <= drains(); i++) {
        drain(watch, i);
      }
      if (turn.workload() == Workload.PACE
          && contender != Contender.FLINK
          && options.window() > 0) {
        delays(watch);
        if (contender.isFreshet()) {
          idle(process);
        }
      }
      turn.add(Figure.PEAK_RSS_MIB, process.peakResidentMebibytes());
    }
  }

  private int drains() {
    return switch (turn.contender()) {
      case FLINK_DELAY -> 0;
      // No target rests on Flink's fifty views, which take it long.
      case FLINK -> turn.workload() == Workload.FIFTY ? 1 : options.repeats();
      default -> options.repeats();
    };
  }

  private void load(Watch watch, long began, Map<String, String> expected)
      throws InterruptedException {
    watch.awaitTables();
    double seconds = (watch.awaitRight(source.marks(), expected) - began) / 1e9;
    double cpu = watch.process().cpuSeconds();
    turn.add(Figure.LOAD_SECONDS, seconds);
    turn.add(Figure.LOAD_CPU_SECONDS, cpu);
    turn.say("first load: %.1f s, %.1f s of CPU", seconds, cpu);
  }

  private void drain(Watch watch, int number) throws InterruptedException {
    long changes;
    Map<String, String> expected;
    double cpu;
    long began;
    HeldSenders held = HeldSenders.of(source.database);
    try (held) {
      changes = source.writeBacklog(options.transactions());
      expected = answers.afterDrains(number, source.database);
      if (watch.lastMark() >= source.marks()) {
        throw new IllegalStateException("The backlog was read while it was being written.");
      }
      turn.say("drain %d of %,d changes begins", number, changes);
      cpu = watch.process().cpuSeconds();
      began = System.nanoTime();
    }
    double seconds = (watch.awaitRight(source.marks(), expected) - began) / 1e9;
    cpu = watch.process().cpuSeconds() - cpu;
    turn.add(Figure.CHANGES_PER_SECOND, changes / seconds);
    turn.add(Figure.CPU_MICROS_PER_CHANGE, cpu * 1e6 / changes);
    turn.say(
        "drain %d: %.1f s, %.1f s of CPU, %,.0f changes/s",
        number, seconds, cpu, changes / seconds);
  }

  private void delays(Watch watch) throws InterruptedException, ExecutionException {
    Delays.warmUp(source, WARM_UP_WINDOWS * options.window());
    // The window before the first is not counted either.
    for (int i = 0; i <= options.repeats(); i++) {
      double cpu = watch.process().cpuSeconds();
      Delays delays = Delays.measure((Sales) source.work, source, watch, options.window());
      double p50 = Results.quantile(delays.millis(), 0.5);
      double p99 = Results.quantile(delays.millis(), 0.99);
      if (i > 0) {
        turn.add(Figure.P50_MILLIS, p50);
        turn.add(Figure.P99_MILLIS, p99);
        turn.add(Figure.TRANSACTIONS_PER_SECOND, (double) delays.transactionsPerSecond());
      }
      turn.say(
          "delay %s: p50 %.0f ms, p99 %.0f ms of %d marks at %d transactions/s, %.1f s of CPU",
          i > 0 ? i : "warm-up",
          p50,
          p99,
          delays.millis().size(),
          delays.transactionsPerSecond(),
          watch.process().cpuSeconds() - cpu);
    }
    watch.awaitRight(source.mark(), answers.now(source.database));
  }

  private void idle(Running process) throws InterruptedException {
    for (int i = 1; i <= options.repeats(); i++) {
      double cpu = process.cpuSeconds();
      long began = System.nanoTime();
      Thread.sleep(options.window() * 500L);
      double percent = 100 * (process.cpuSeconds() - cpu) / ((System.nanoTime() - began) / 1e9);
      turn.add(Figure.IDLE_PERCENT, percent);
      turn.say("idle %d: %.1f%% of a core", i, percent);
    }
  }
}
