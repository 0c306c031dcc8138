package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Holds a database's WAL senders still, so that a backlog can gather for a contender that stays
 * running and warm. To stop the contender itself would time its failover: Freshet gives up its
 * roles after standing still for six seconds.
 */
final class HeldSenders implements AutoCloseable {
  private static final String SENDERS =
      "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walsender' AND datname = current_database()";
  private static final int TRIES = 500;

  private final List<String> held = new CopyOnWriteArrayList<>();
  private final Thread releaser = new Thread(this::release);

  private HeldSenders() {
    Runtime.getRuntime().addShutdownHook(releaser);
  }

  static HeldSenders of(TestDatabase source) throws InterruptedException {
    HeldSenders senders = new HeldSenders();
    try {
      for (List<String> sender : source.rows(SENDERS + " AND query ILIKE 'START_REPLICATION%'")) {
        senders.hold(source, sender.get(0));
      }
      if (senders.held.isEmpty()) {
        throw new IllegalStateException("Nothing is reading the source's log.");
      }
      return senders;
    } catch (RuntimeException | InterruptedException e) {
      senders.close();
      throw e;
    }
  }

  /** One that is caught waiting for the log has sent all of it, and holds no lock. */
  private void hold(TestDatabase source, String pid) throws InterruptedException {
    held.add(pid);
    String waiting = SENDERS + " AND wait_event ILIKE 'WalSenderWaitForWal' AND pid = " + pid;
    for (int i = 0; i < TRIES; i++) {
      signal("STOP", pid);
      if (!source.rows(waiting).isEmpty()) {
        return;
      }
      signal("CONT", pid);
      Thread.sleep(20);
    }
    throw new IllegalStateException("The WAL sender " + pid + " does not come to rest.");
  }

  @Override
  public void close() {
    release();
    Runtime.getRuntime().removeShutdownHook(releaser);
  }

  private void release() {
    if (!held.isEmpty()) {
      signal("CONT", String.join(" ", held));
    }
  }

  private static void signal(String name, String pids) {
    try {
      Commands.run("sh", "-c", "kill -" + name + " " + pids);
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
