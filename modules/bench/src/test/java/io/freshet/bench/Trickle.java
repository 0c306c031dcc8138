package io.freshet.bench;

import io.freshet.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Commits single-row transactions in the source at a steady rate, until it is closed. */
public final class Trickle implements AutoCloseable {
  private final FutureTask<Long> writer;
  private volatile boolean writing = true;

  /** The statement has {@code %d} for a number, which is below {@code keys}. */
  public Trickle(TestDatabase source, int perSecond, String statement, int keys) {
    writer = new FutureTask<>(() -> write(source, perSecond, statement, keys));
    new Thread(writer).start();
  }

  /** Stops, and returns the rate that was reached. */
  public long stop() throws ExecutionException, InterruptedException {
    close();
    return writer.get();
  }

  @Override
  public void close() {
    writing = false;
  }

  private long write(TestDatabase source, int perSecond, String text, int keys)
      throws SQLException {
    Random random = new Random(1);
    long began = System.nanoTime();
    long done = 0;
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement()) {
      while (writing) {
        statement.execute(text.formatted(random.nextInt(keys)));
        LockSupport.parkNanos(
            began + TimeUnit.SECONDS.toNanos(++done) / perSecond - System.nanoTime());
      }
    }
    return TimeUnit.SECONDS.toNanos(done) / (System.nanoTime() - began);
  }
}
