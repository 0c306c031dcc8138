package io.freshet.topology.operator.window;

import io.freshet.core.store.Keys;
import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import java.util.ArrayDeque;
import java.util.Deque;

/** The keys at which a partition has changed since its last sweep. */
final class DirtyKeys {
  private static final byte[] PREFIX = {4};
  private static final byte[] NOTHING = {};
  private static final int PAGE = 64;

  private final Store store;
  private final Deque<byte[]> page = new ArrayDeque<>();
  private byte[] unread = SortedRows.START;

  DirtyKeys(Store partition) {
    this.store = new PrefixedStore(partition, PREFIX);
  }

  void add(byte[] key) {
    store.put(key, NOTHING);
  }

  /** Says that none is left below a key, which spares a scan over those that were deleted. */
  void skipTo(byte[] key) {
    unread = key;
  }

  /** The least, or {@link SortedRows#END}. */
  byte[] first() {
    if (page.isEmpty() && SortedRows.isBelow(unread, SortedRows.END)) {
      store.scan(unread, SortedRows.END, (key, value) -> page.add(key) && page.size() < PAGE);
      unread = page.size() < PAGE ? SortedRows.END : Keys.after(page.getLast());
    }
    return page.isEmpty() ? SortedRows.END : page.getFirst();
  }

  boolean isEmpty() {
    return !SortedRows.isBelow(first(), SortedRows.END);
  }

  void removeFirst() {
    store.delete(first());
    page.removeFirst();
  }
}
