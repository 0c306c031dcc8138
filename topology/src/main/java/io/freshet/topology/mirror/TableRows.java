package io.freshet.topology.mirror;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.source.Change;
import io.freshet.core.store.Keys;
import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Unchanged;
import io.freshet.log.definition.MirroredTable;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.MeteredStore;
import io.freshet.topology.task.Space;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One table's rows in a store. With a key, an entry maps the key to the row, or is one of its
 * {@link Pages}. Without one, it maps the row to the number of its copies.
 */
final class TableRows {
  static final byte[] START = new byte[0];
  private static final byte[] END = {1};

  // Every key starts with this byte, so that END is greater than all of them.
  private static final byte[] ROW_MARK = {0};
  private static final byte INTEGER_KEY = 0;
  private static final byte OTHER_KEY = 1;

  private final List<Integer> keyColumns;
  private final Store store;
  private final Pages pages;

  TableRows(MirroredTable table, Store store, Fuel fuel) {
    this.keyColumns = table.table().key();
    this.store = new MeteredStore(new PrefixedStore(store, Space.ownedBy(table.id())), fuel);
    this.pages = new Pages(this.store, new byte[] {ROW_MARK[0], INTEGER_KEY});
  }

  /**
   * Applies inserts, updates and deletes with one read and one write at most for each key.
   *
   * @return false if a change met no row to change, so that the mirror is not the table's image
   */
  boolean apply(List<Change> changes, List<Delta> deltas) {
    return keyColumns.isEmpty() ? applyCounted(changes, deltas) : applyKeyed(changes, deltas);
  }

  /**
   * Reads rows from a key on, while there is fuel.
   *
   * @return the key to go on from; null at the table's end
   */
  byte @Nullable [] read(byte[] from, Fuel fuel, List<Delta> rows) {
    Store.Visitor row =
        (key, value) -> {
          fuel.burn(0);
          rows.add(
              keyColumns.isEmpty()
                  ? new Delta(key, RowCodec.decode(key, ROW_MARK.length), Keys.toLong(value, 0))
                  : new Delta(key, RowCodec.decode(value), 1));
          return fuel.isLeft();
        };
    // A cursor is one byte longer than the last key that was read.
    byte[] last = Arrays.copyOf(from, Math.max(0, from.length - 1));
    store.scan(
        isPaged(last) ? pages.pageKey(last) : from,
        END,
        (key, value) -> isPaged(key) ? pages.visit(key, value, from, row) : row.visit(key, value));
    return fuel.isLeft() || rows.isEmpty() ? null : Keys.after(rows.get(rows.size() - 1).key());
  }

  /** As {@link #read}, but deletes the rows and gives them negative weights. */
  byte @Nullable [] truncate(byte[] from, Fuel fuel, List<Delta> deltas) {
    List<Delta> rows = new ArrayList<>();
    byte[] next = read(from, fuel, rows);
    for (Delta row : rows) {
      put(row.key(), null);
      deltas.add(new Delta(row.key(), row.row(), -row.weight()));
    }
    pages.flush();
    return next;
  }

  /** A key's row before and after a list of changes. */
  private static final class Slot {
    @Nullable Row first;
    @Nullable Row last;
  }

  private boolean applyKeyed(List<Change> changes, List<Delta> deltas) {
    Map<Bytes, Slot> slots = new LinkedHashMap<>();
    boolean found = true;
    for (Change change : changes) {
      Row after = change.after();
      if (change.kind() != Change.Kind.INSERT) {
        Row named = change.before() != null ? change.before() : requireNonNull(after);
        Slot slot = slots.computeIfAbsent(keyOf(named), this::read);
        Row old = slot.last;
        if (old == null) {
          found = false;
          continue;
        }
        slot.last = null;
        after = after == null ? null : filledIn(after, old);
      }
      if (after != null) {
        // The source has checked that the key is free, which saves a read.
        slots.computeIfAbsent(keyOf(after), unused -> new Slot()).last = after;
      }
    }
    slots.forEach((key, slot) -> write(key.array(), slot, deltas));
    pages.flush();
    return found;
  }

  private Slot read(Bytes key) {
    byte[] stored = isPaged(key.array()) ? pages.get(key.array()) : store.get(key.array());
    Slot slot = new Slot();
    slot.first = stored == null ? null : RowCodec.decode(stored);
    slot.last = slot.first;
    return slot;
  }

  private void write(byte[] key, Slot slot, List<Delta> deltas) {
    if (Objects.equals(slot.first, slot.last)) {
      return;
    }
    if (slot.first != null) {
      deltas.add(new Delta(key, slot.first, -1));
    }
    put(key, slot.last == null ? null : RowCodec.encode(slot.last));
    if (slot.last != null) {
      deltas.add(new Delta(key, slot.last, 1));
    }
  }

  private boolean isPaged(byte[] key) {
    return !keyColumns.isEmpty() && pages.holds(key);
  }

  private void put(byte[] key, byte @Nullable [] row) {
    if (isPaged(key)) {
      pages.put(key, row);
    } else if (row == null) {
      store.delete(key);
    } else {
      store.put(key, row);
    }
  }

  private boolean applyCounted(List<Change> changes, List<Delta> deltas) {
    RowSum sum = new RowSum();
    for (Change change : changes) {
      Row before = change.before();
      Row after = change.after();
      if (before != null) {
        sum.add(before, -1);
      }
      if (after != null) {
        sum.add(before == null ? after : filledIn(after, before), 1);
      }
    }
    boolean found = true;
    for (WeightedRow row : sum.toList()) {
      byte[] key = Keys.concat(ROW_MARK, RowCodec.encode(row.row()));
      byte[] stored = store.get(key);
      long copies = row.weight() + (stored == null ? 0 : Keys.toLong(stored, 0));
      if (copies < 0) {
        found = false;
        continue;
      }
      if (copies == 0) {
        store.delete(key);
      } else {
        store.put(key, Keys.ofLong(copies));
      }
      deltas.add(new Delta(key, row.row(), row.weight()));
    }
    return found;
  }

  /** A lone integer key keeps its order, so that rows written together are stored together. */
  private Bytes keyOf(Row row) {
    if (keyColumns.size() == 1 && row.get(keyColumns.get(0)) instanceof Long number) {
      return new Bytes(pages.keyOf(number));
    }
    return new Bytes(
        Keys.concat(new byte[] {ROW_MARK[0], OTHER_KEY}, RowCodec.encode(row.select(keyColumns))));
  }

  private static Row filledIn(Row row, Row old) {
    @Nullable Object[] values = new Object[row.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = row.get(i) == Unchanged.VALUE ? old.get(i) : row.get(i);
    }
    return Row.of(values);
  }
}
