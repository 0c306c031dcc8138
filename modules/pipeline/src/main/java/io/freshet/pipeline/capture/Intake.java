package io.freshet.pipeline.capture;

import io.freshet.log.frame.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Counts the changes that capture has written. A load's rows are not among them. */
public final class Intake {
  /** Past this many entries, new ones are left out, and their changes count with the next. */
  private static final int MAX_ENTRIES = 100_000;

  private final Map<Long, Long> byTable = new HashMap<>();
  private final NavigableMap<Long, Long> totalByPosition = new TreeMap<>();
  private long total;
  private long forgotten;

  /** Those of the mirrored table of this id. */
  public synchronized long changesOf(long table) {
    return byTable.getOrDefault(table, 0L);
  }

  /** Those of the transactions that commit after a position, or have yet to. */
  public synchronized long changesAfter(long position) {
    Map.Entry<Long, Long> shown = totalByPosition.floorEntry(position);
    return total - (shown == null ? forgotten : shown.getValue());
  }

  synchronized void add(List<Message> frame) {
    for (Message message : frame) {
      if (message instanceof Message.Changes some) {
        byTable.merge(some.table(), (long) some.changes().size(), Long::sum);
        total += some.changes().size();
      } else if (message instanceof Message.Commit commit && totalByPosition.size() < MAX_ENTRIES) {
        totalByPosition.put(commit.position(), total);
      }
    }
  }

  /** The changes up to a position count as shown from now on. */
  synchronized void forgetThrough(long position) {
    Map.Entry<Long, Long> last = totalByPosition.floorEntry(position);
    if (last != null) {
      forgotten = last.getValue();
      totalByPosition.headMap(position, true).clear();
    }
  }
}
