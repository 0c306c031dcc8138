package io.freshet.topology.operator.state;

import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import io.freshet.topology.operator.OperatorContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The groups that have work left for the end of the epoch: a stack of pages of keys. It is read
 * without a scan and uses the same few keys in every epoch, so deleted entries do not pile up.
 *
 * <pre>
 * 0           ->  the number of full pages, the keys of the top page
 * 0, number   ->  a full page, as it was when it was on top
 * </pre>
 */
public final class Agenda {
  private static final byte[] TOP = {0};
  private static final int PAGE = 256;

  private final Store store;
  private final Deque<byte[]> keys = new ArrayDeque<>();
  private long fullPages;

  private Agenda(Store store) {
    this.store = store;
    read(store.get(TOP));
  }

  /** Adds groups that are not on the agenda yet. */
  public static void add(Store store, List<byte[]> groups) {
    if (groups.isEmpty()) {
      return;
    }
    Agenda agenda = new Agenda(store);
    for (byte[] group : groups) {
      if (agenda.keys.size() == PAGE) {
        store.put(pageKey(agenda.fullPages), agenda.toBytes());
        agenda.fullPages++;
        agenda.keys.clear();
      }
      agenda.keys.addLast(group);
    }
    store.put(TOP, agenda.toBytes());
  }

  /**
   * Works off the groups, and returns false if the fuel ran out first.
   *
   * @param work returns false if it ran out of fuel, and then gets the same group again
   */
  public static boolean drain(OperatorContext context, Predicate<byte[]> work) {
    Store store = context.store();
    Agenda agenda = new Agenda(store);
    if (agenda.keys.isEmpty()) {
      return true;
    }
    while (work.test(agenda.keys.getLast())) {
      if (!agenda.pop()) {
        store.delete(TOP);
        return true;
      }
      if (!context.hasFuel()) {
        break;
      }
    }
    store.put(TOP, agenda.toBytes());
    return false;
  }

  /** Removes the top key, and returns whether any is left. */
  private boolean pop() {
    keys.removeLast();
    if (keys.isEmpty() && fullPages > 0) {
      byte[] page = pageKey(fullPages - 1);
      read(store.get(page));
      store.delete(page);
    }
    return !keys.isEmpty();
  }

  private void read(byte @Nullable [] page) {
    StateReader in = new StateReader(page);
    fullPages = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      keys.addLast(in.readBytes());
    }
  }

  private byte[] toBytes() {
    StateWriter out = new StateWriter().writeLong(fullPages).writeLong(keys.size());
    keys.forEach(out::writeBytes);
    return out.toBytes();
  }

  private static byte[] pageKey(long number) {
    return Keys.concat(TOP, Keys.ofLong(number));
  }
}
