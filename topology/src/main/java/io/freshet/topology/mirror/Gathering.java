package io.freshet.topology.mirror;

import io.freshet.core.source.Change;
import io.freshet.log.frame.Message;
import io.freshet.topology.task.Inbox;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The plain changes and commits at the head of a lane, joined. Under a backlog many small epochs
 * become one, so a row that changed in each of them fans out through a join only once.
 */
final class Gathering {
  /** Of heap. It ends at the first commit past this. */
  private static final long ENOUGH_BYTES = 2 << 20;

  /** Or wherever it is, past this, which is more than one of capture's frames holds. */
  private static final long MOST_BYTES = 7 << 20;

  private static final long MESSAGE_BYTES = 256;

  private final Map<Long, List<Change>> whole = new LinkedHashMap<>();
  private final Map<Long, List<Change>> open = new LinkedHashMap<>();
  private Message.@Nullable Commit commit;
  private long bytes;
  private boolean blocked;

  /**
   * Takes them out of the inbox. None is a TRUNCATE, so each can be handled in one go.
   *
   * @param earlier a commit that came before them, and has not ended an epoch
   * @param wantedBytes it ends at the first commit past so many, if not sooner
   */
  Gathering(Inbox inbox, long lane, Message.@Nullable Commit earlier, long wantedBytes) {
    commit = earlier;
    boolean enough = false;
    while (!enough && !blocked && bytes < MOST_BYTES && !inbox.isEmpty(lane)) {
      Message next = inbox.first(lane);
      if (next instanceof Message.Changes changes && isPlain(changes)) {
        add(open, changes.table(), changes.changes());
        bytes += changes.changes().stream().mapToLong(Change::footprint).sum();
      } else if (next instanceof Message.Commit later) {
        open.forEach((table, changes) -> add(whole, table, changes));
        open.clear();
        commit = later;
        blocked = later.marked(); // Somebody waits for an epoch that ends just here.
        enough = bytes >= Math.min(wantedBytes, ENOUGH_BYTES);
      } else {
        blocked = true;
        return;
      }
      inbox.finishFirst(lane, null);
      bytes += MESSAGE_BYTES;
    }
  }

  /** The changes before {@link #commit}. */
  List<Message.Changes> whole() {
    return messages(whole);
  }

  Message.@Nullable Commit commit() {
    return commit;
  }

  /** The changes after it. */
  List<Message.Changes> open() {
    return messages(open);
  }

  /** Of heap; 0 if nothing was taken. */
  long bytes() {
    return bytes;
  }

  /** Whether a later commit could take the place of this one. */
  boolean mayGoOn() {
    return !blocked && open.isEmpty();
  }

  private static List<Message.Changes> messages(Map<Long, List<Change>> byTable) {
    return byTable.entrySet().stream()
        .map(table -> new Message.Changes(table.getKey(), table.getValue()))
        .toList();
  }

  private static boolean isPlain(Message.Changes changes) {
    return changes.changes().stream().noneMatch(change -> change.kind() == Change.Kind.TRUNCATE);
  }

  private static void add(Map<Long, List<Change>> byTable, long table, List<Change> changes) {
    byTable.computeIfAbsent(table, unused -> new ArrayList<>()).addAll(changes);
  }
}
