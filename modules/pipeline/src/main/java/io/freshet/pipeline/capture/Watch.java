package io.freshet.pipeline.capture;

import io.freshet.core.catalog.TableName;
import io.freshet.core.source.Snapshot;
import io.freshet.log.definition.WatchedTable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Notes when each watched table last changed. It keeps no rows. Its owner's lock guards it. */
final class Watch {
  /** Of each table. A transaction is in the log only moments before snapshots show it. */
  private static final int RECENT = 64;

  private record Commit(long transaction, long position) {}

  private final Map<TableName, Long> ids = new HashMap<>();
  private final Map<Long, Long> changed;
  private final Map<Long, Deque<Commit>> recent = new HashMap<>();
  private final Set<Long> touched = new HashSet<>();

  Watch(List<WatchedTable> tables, Map<Long, Long> changed) {
    tables.forEach(table -> ids.put(table.table().name(), table.id()));
    this.changed = new HashMap<>(changed);
  }

  /** The open transaction has changed a table, which need not be watched. */
  void touch(TableName table) {
    Long id = ids.get(table);
    if (id != null) {
      touched.add(id);
    }
  }

  /** Ends the open transaction, and returns whether it changed a watched table. */
  boolean commit(long transaction, long position) {
    for (long id : touched) {
      note(id, position);
      Deque<Commit> commits = recent.computeIfAbsent(id, unused -> new ArrayDeque<>());
      commits.add(new Commit(transaction, position));
      if (commits.size() > RECENT) {
        commits.remove();
      }
    }
    boolean any = !touched.isEmpty();
    touched.clear();
    return any;
  }

  boolean has(long id) {
    return ids.containsValue(id);
  }

  void note(long id, long position) {
    changed.merge(id, position, Math::max);
  }

  Map<Long, Long> changed() {
    return Map.copyOf(changed);
  }

  /**
   * The position up to which a snapshot shows all changes to these tables, given that the stream
   * had come to a position before the snapshot was taken.
   */
  long shownThrough(List<Long> tables, Snapshot snapshot, long streamed) {
    return tables.stream()
        .flatMap(id -> recent.getOrDefault(id, new ArrayDeque<>()).stream())
        .filter(commit -> !snapshot.includes(commit.transaction()))
        .mapToLong(commit -> commit.position() - 1)
        .reduce(streamed, Math::min);
  }
}
