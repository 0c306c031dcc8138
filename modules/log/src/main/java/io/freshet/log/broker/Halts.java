package io.freshet.log.broker;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.utils.internals.Exit;
import org.jspecify.annotations.Nullable;

/**
 * Kafka ends the JVM when it cannot write its files. While somebody listens here, only the thread
 * that asked for that ends. Kafka's hook is one for the JVM, and does not tell which broker called.
 */
final class Halts {
  private static final Set<Runnable> LISTENERS = ConcurrentHashMap.newKeySet();

  private Halts() {}

  static synchronized void listen(Runnable listener) {
    LISTENERS.add(listener);
    Exit.setHaltProcedure(Halts::intercept);
    Exit.setExitProcedure(Halts::intercept);
  }

  static synchronized void forget(Runnable listener) {
    LISTENERS.remove(listener);
    if (LISTENERS.isEmpty()) {
      Exit.resetHaltProcedure();
      Exit.resetExitProcedure();
    }
  }

  /** Kafka's code counts on this not returning. */
  private static void intercept(int status, @Nullable String message) {
    LISTENERS.forEach(Runnable::run);
    Thread.currentThread().setUncaughtExceptionHandler((thread, halt) -> {});
    throw new IllegalStateException("the broker gave up, with the status " + status);
  }
}
