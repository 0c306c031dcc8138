package io.freshet.postgres.target;

import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewTable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when the tables of deltas are trimmed. It serves many transactions, and asks the server
 * nothing in those where no table is due.
 */
final class Expiry {
  private static final Logger LOG = LoggerFactory.getLogger(Expiry.class);
  private static final long LONGEST_PAUSE_MILLIS = 10_000;

  /** By generation; empty for one that keeps no deltas. */
  private final Map<Long, Optional<ViewTable>> keepers = new HashMap<>();

  private final Map<Long, Long> dueNanos = new HashMap<>();

  void forget(long generation) {
    keepers.remove(generation);
    dueNanos.remove(generation);
  }

  void clear() {
    keepers.clear();
    dueNanos.clear();
  }

  /** Trims the table of deltas of a generation that a view's table shows, if it is time to. */
  void visit(TargetSession session, Ownership ownership, Progress progress, long generation)
      throws SQLException {
    if (!keepers.containsKey(generation)) {
      keepers.put(generation, Optional.empty());
      for (Generation tracked : progress.generations()) {
        keepers.put(
            tracked.id(), Optional.of(tracked.table()).filter(view -> view.keepDeltasMillis() > 0));
      }
    }
    Optional<ViewTable> keeper = keepers.getOrDefault(generation, Optional.empty());
    long now = System.nanoTime();
    if (keeper.isPresent() && now - dueNanos.getOrDefault(generation, now) >= 0) {
      long pause = trim(session, ownership, keeper.get());
      dueNanos.put(generation, now + TimeUnit.MILLISECONDS.toNanos(pause));
    }
  }

  /**
   * Returns the milliseconds until the next time. A fault of the table is left for the next write
   * to report: records must be written even so.
   */
  private static long trim(TargetSession session, Ownership ownership, ViewTable view)
      throws SQLException {
    DeltaTable deltas =
        new DeltaTable(session, ownership, ownership.place(view.name()), new RowLayout(view));
    try {
      return session.contained(deltas::expire)
          ? 0
          : Math.min(view.keepDeltasMillis() / 10, LONGEST_PAUSE_MILLIS);
    } catch (Refusal refusal) {
      LOG.warn("Old deltas stay for now: view {} {}", view.name(), refusal.getMessage());
      return LONGEST_PAUSE_MILLIS;
    }
  }
}
