package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** Watches a contender's target for marks and for right answers. */
record Watch(Work work, Answers answers, TestDatabase target, Running process, Duration patience) {
  /** How long a view may stay wrong once it shows the last mark. */
  private static final Duration SETTLING = Duration.ofSeconds(60);

  void awaitTables() throws InterruptedException {
    String exist =
        work.views().stream()
            .map(view -> "to_regclass('" + view.name() + "') IS NOT NULL")
            .collect(Collectors.joining(" AND ", "SELECT ", ""));
    await("the views' tables", () -> "t".equals(target.value(exist)));
  }

  void awaitMark(int number) throws InterruptedException {
    await("mark " + number, () -> lastMark() >= number);
  }

  int lastMark() {
    return Integer.parseInt(target.value("SELECT COALESCE((" + work.lastMark() + "), 0)"));
  }

  /**
   * Waits until the views show a mark and are right, and returns the {@link System#nanoTime} of
   * that. Flink can show a mark before rows that preceded it. A comparison takes time, which is not
   * counted: this is when the mark showed, or else when the views were last seen to be wrong.
   */
  long awaitRight(int mark, Map<String, String> expected) throws InterruptedException {
    awaitMark(mark);
    long marked = System.nanoTime();
    long done = marked;
    while (true) {
      long looked = System.nanoTime();
      Optional<String> difference = answers.difference(expected, target);
      if (difference.isEmpty()) {
        return done;
      }
      done = looked;
      process.requireAlive();
      if (looked - marked > Math.min(SETTLING.toNanos(), patience.toNanos())) {
        throw new IllegalStateException("A wrong answer: " + difference.get());
      }
      Thread.sleep(50);
    }
  }

  private void await(String what, BooleanSupplier arrived) throws InterruptedException {
    long began = System.nanoTime();
    while (!arrived.getAsBoolean()) {
      process.requireAlive();
      Duration waited = Duration.ofNanos(System.nanoTime() - began);
      if (waited.compareTo(patience) > 0) {
        throw new IllegalStateException(
            "Waited %d s for %s. bench.patience allows more.".formatted(waited.toSeconds(), what));
      }
      Thread.sleep(Math.min(100, 10 + waited.toMillis() / 200));
    }
  }
}
