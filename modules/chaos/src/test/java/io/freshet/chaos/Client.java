package io.freshet.chaos;

import io.freshet.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * A thread that takes one step after another on a connection, and connects again whenever its
 * server has been away.
 */
final class Client implements AutoCloseable {
  /** The classes of SQLSTATE for a lost connection, and for a server that stops or starts. */
  private static final Set<String> OUTAGES = Set.of("08", "57");

  interface Step {
    void take(Statement statement) throws SQLException;
  }

  private final Thread thread;
  private volatile boolean closed;

  Client(TestDatabase database, Duration pause, Step step, Consumer<Throwable> onFailure) {
    thread =
        new Thread(
            () -> {
              try {
                while (!closed) {
                  serve(database, pause, step);
                  LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
                }
              } catch (SQLException | RuntimeException | AssertionError fault) {
                onFailure.accept(fault);
              }
            },
            "client");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws InterruptedException {
    closed = true;
    thread.join();
  }

  private void serve(TestDatabase database, Duration pause, Step step) throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      while (!closed) {
        step.take(statement);
        LockSupport.parkNanos(pause.toNanos());
      }
    } catch (SQLException | IllegalStateException fault) {
      if (!((fault instanceof SQLException ? fault : fault.getCause()) instanceof SQLException cause
          && OUTAGES.contains(String.valueOf(cause.getSQLState()).substring(0, 2)))) {
        throw fault;
      }
    }
  }
}
