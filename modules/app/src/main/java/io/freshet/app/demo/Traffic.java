package io.freshet.app.demo;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The shop's customers: about a hundred transactions a second, until closed. */
public final class Traffic implements AutoCloseable {
  private static final long PAUSE_MILLIS = 8;

  private final AtomicLong transactions = new AtomicLong();
  private final Thread thread;
  private volatile boolean open = true;

  public Traffic(Shop shop, Consumer<Throwable> onFailure) {
    thread = new Thread(() -> trade(shop, onFailure), "demo-traffic");
    thread.start();
  }

  public long transactions() {
    return transactions.get();
  }

  /** Returns once the last transaction has committed. */
  @Override
  public void close() {
    open = false;
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void trade(Shop shop, Consumer<Throwable> onFailure) {
    try (Connection connection = shop.connect(Shop.SOURCE);
        Statement statement = connection.createStatement()) {
      while (open) {
        statement.execute("CALL trade()");
        transactions.incrementAndGet();
        Thread.sleep(PAUSE_MILLIS);
      }
    } catch (SQLException | InterruptedException e) {
      onFailure.accept(e);
    }
  }
}
