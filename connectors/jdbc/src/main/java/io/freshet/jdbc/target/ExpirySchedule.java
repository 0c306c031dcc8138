package io.freshet.jdbc.target;

import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewTable;
import io.freshet.jdbc.engine.Sql;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Decides when the tables of deltas are trimmed. It serves many transactions, and asks the target
 * nothing in those where no table is due.
 */
public final class ExpirySchedule {
  private static final long LONGEST_PAUSE_MILLIS = 10_000;

  /** How a trim went. */
  public enum Outcome {
    DONE,
    MORE_DUE,
    /** The table's fault is left for the next write to report: records must be written even so. */
    REFUSED
  }

  /** Deletes some of a view's deltas that are due. */
  public interface Trimmer {
    Outcome trim(ViewTable view) throws SQLException;
  }

  /** By generation; empty for one that keeps no deltas. */
  private final Map<Long, Optional<ViewTable>> keepers = new HashMap<>();

  private final Map<Long, Long> dueNanos = new HashMap<>();

  public void forget(long generation) {
    keepers.remove(generation);
    dueNanos.remove(generation);
  }

  public void clear() {
    keepers.clear();
    dueNanos.clear();
  }

  /**
   * Trims the table of deltas of a generation that a view's table shows, if it is time to.
   *
   * @param tracked reads the group's generations
   */
  public void visit(long generation, Sql.Call<List<Generation>> tracked, Trimmer trimmer)
      throws SQLException {
    if (!keepers.containsKey(generation)) {
      keepers.put(generation, Optional.empty());
      for (Generation each : tracked.run()) {
        keepers.put(
            each.id(), Optional.of(each.table()).filter(view -> view.keepDeltasMillis() > 0));
      }
    }
    ViewTable view = keepers.getOrDefault(generation, Optional.empty()).orElse(null);
    long now = System.nanoTime();
    if (view != null && now - dueNanos.getOrDefault(generation, now) >= 0) {
      long pause =
          switch (trimmer.trim(view)) {
            case DONE -> Math.min(view.keepDeltasMillis() / 10, LONGEST_PAUSE_MILLIS);
            case MORE_DUE -> 0;
            case REFUSED -> LONGEST_PAUSE_MILLIS;
          };
      dueNanos.put(generation, now + TimeUnit.MILLISECONDS.toNanos(pause));
    }
  }
}
