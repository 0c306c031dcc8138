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
  /** Of heap; about half of what one of capture's frames may hold. */
  private static final long MAX_BYTES = 2 << 20;

  private static final long MESSAGE_BYTES = 256;

  private final Map<Long, List<Change>> whole = new LinkedHashMap<>();
  private final Map<Long, List<Change>> open = new LinkedHashMap<>();
  private Message.@Nullable Commit commit;

  private Gathering() {}

  /** Takes them out of the inbox. None is a TRUNCATE, so each can be handled in one go. */
  static List<Message> from(Inbox inbox, long lane) {
    Gathering gathering = new Gathering();
    for (long bytes = 0; bytes < MAX_BYTES && !inbox.isEmpty(lane); bytes += MESSAGE_BYTES) {
      Message next = inbox.first(lane);
      if (next instanceof Message.Changes changes && isPlain(changes)) {
        add(gathering.open, changes.table(), changes.changes());
        bytes += changes.changes().stream().mapToLong(Change::footprint).sum();
      } else if (next instanceof Message.Commit commit) {
        gathering.open.forEach((table, changes) -> add(gathering.whole, table, changes));
        gathering.open.clear();
        gathering.commit = commit;
      } else {
        break;
      }
      inbox.finishFirst(lane, null);
      if (next instanceof Message.Commit commit && commit.marked()) {
        break; // Somebody waits for an epoch that ends just here.
      }
    }
    return gathering.messages();
  }

  private List<Message> messages() {
    List<Message> messages = new ArrayList<>();
    whole.forEach((table, changes) -> messages.add(new Message.Changes(table, changes)));
    if (commit != null) {
      messages.add(commit);
    }
    open.forEach((table, changes) -> messages.add(new Message.Changes(table, changes)));
    return messages;
  }

  private static boolean isPlain(Message.Changes changes) {
    return changes.changes().stream().noneMatch(change -> change.kind() == Change.Kind.TRUNCATE);
  }

  private static void add(Map<Long, List<Change>> byTable, long table, List<Change> changes) {
    byTable.computeIfAbsent(table, unused -> new ArrayList<>()).addAll(changes);
  }
}
