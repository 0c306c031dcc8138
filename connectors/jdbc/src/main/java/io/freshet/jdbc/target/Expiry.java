package io.freshet.jdbc.target;

import io.freshet.core.target.ViewTable;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.books.Progress;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.table.ViewTables;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when the tables of deltas are trimmed. It asks the target nothing while none is due. */
final class Expiry {
  private static final Logger LOG = LoggerFactory.getLogger(Expiry.class);
  private static final long LONGEST_PAUSE_MILLIS = 10_000;

  /** By generation; empty for one that keeps no deltas. */
  private final Map<Long, Optional<ViewTable>> keepers = new HashMap<>();

  private final Map<Long, Long> dueNanos = new HashMap<>();

  void clear() {
    keepers.clear();
    dueNanos.clear();
  }

  /** Trims the table of deltas of a generation that a view's table shows, if it is time to. */
  void visit(Books books, Progress progress, long generation) throws SQLException {
    if (!keepers.containsKey(generation)) {
      keepers.put(generation, Optional.empty());
      progress
          .generations()
          .forEach(
              tracked ->
                  keepers.put(
                      tracked.id(),
                      Optional.of(tracked.table()).filter(view -> view.keepDeltasMillis() > 0)));
    }
    Optional<ViewTable> keeper = keepers.getOrDefault(generation, Optional.empty());
    long now = System.nanoTime();
    if (keeper.isPresent() && now - dueNanos.getOrDefault(generation, now) >= 0) {
      dueNanos.put(generation, now + TimeUnit.MILLISECONDS.toNanos(trim(books, keeper.get())));
    }
  }

  /**
   * Returns the milliseconds until the next time. A fault of the table is left for the next write
   * to report: records must be written even so.
   */
  private static long trim(Books books, ViewTable view) throws SQLException {
    try {
      return new ViewTables(books, view).expireDeltas()
          ? 0
          : Math.min(view.keepDeltasMillis() / 10, LONGEST_PAUSE_MILLIS);
    } catch (Refusal | SQLException fault) {
      if (fault instanceof SQLException error && !books.database().blamesTable(error)) {
        throw error;
      }
      LOG.warn("Old deltas of view {} stay for now: {}", view.name(), fault.getMessage());
      return LONGEST_PAUSE_MILLIS;
    }
  }
}
