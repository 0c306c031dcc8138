package io.freshet.chaos;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Keeps the first thing that went wrong on any thread, and a journal of the run. Every wait ends at
 * once when something has.
 */
final class Referee {
  /** Far more than any recovery takes, even on a busy machine. */
  static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("chaos.patience", 240));

  private static final Duration POLL = Duration.ofMillis(100);

  private final Path journal;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();

  Referee(Path journal) {
    this.journal = journal;
  }

  void fail(Throwable fault) {
    if (failure.compareAndSet(null, fault)) {
      note("failed: " + fault);
    }
  }

  void check() {
    Throwable fault = failure.get();
    if (fault != null) {
      throw fault instanceof AssertionError known ? known : new AssertionError(fault);
    }
  }

  void await(String what, BooleanSupplier condition) {
    if (!awaitAtMost(PATIENCE, condition)) {
      fail(new AssertionError("waited in vain for " + what));
      check();
    }
  }

  boolean awaitAtMost(Duration time, BooleanSupplier condition) {
    long deadline = System.nanoTime() + time.toNanos();
    for (check(); !condition.getAsBoolean(); check()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
    check();
    return true;
  }

  void pause(Duration time) {
    awaitAtMost(time, () -> false);
  }

  synchronized void note(String event) {
    try {
      Files.writeString(
          journal,
          "%tT %s\n".formatted(LocalTime.now(ZoneId.systemDefault()), event),
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
