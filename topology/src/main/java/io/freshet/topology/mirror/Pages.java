package io.freshet.topology.mirror;

import static java.util.Objects.requireNonNull;

import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds the rows of neighbouring integer keys in one entry, since an entry costs far more than its
 * bytes: a record in the changelog, and a write in RocksDB. Writes wait here until {@link #flush}.
 *
 * <pre>
 * a page's first key  ->  for each of its keys, a length and the row
 * 2, key              ->  a row that is too long for its page
 * </pre>
 */
final class Pages {
  private static final int ROWS = 16;

  /** A longer row lies apart, so that a change to its neighbour does not write it again. */
  private static final int LONGEST_ROW = 254;

  private static final int MOST_PAGES_HELD = 4096;
  private static final int APART = 255;
  private static final byte[] APART_MARK = {2};
  private static final byte[] ELSEWHERE = {};

  private final Store store;
  private final byte[] prefix;
  private final Map<Long, Page> touched = new LinkedHashMap<>();

  private static final class Page {
    final byte[] @Nullable [] rows = new byte[ROWS][];
    boolean changed;
  }

  Pages(Store store, byte[] prefix) {
    this.store = store;
    this.prefix = prefix;
  }

  /** Sorts among the pages' keys as the number does. */
  byte[] keyOf(long number) {
    return Keys.concat(prefix, Keys.ofLong(number));
  }

  boolean holds(byte[] key) {
    return key.length == prefix.length + Long.BYTES
        && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
  }

  byte @Nullable [] get(byte[] key) {
    return resolve(key, page(key).rows[slot(key)]);
  }

  /** With null, it deletes. */
  void put(byte[] key, byte @Nullable [] row) {
    Page page = page(key);
    boolean apart = row != null && row.length > LONGEST_ROW;
    if (row != null && apart) {
      store.put(Keys.concat(APART_MARK, key), row);
    } else if (page.rows[slot(key)] == ELSEWHERE) {
      store.delete(Keys.concat(APART_MARK, key));
    }
    page.rows[slot(key)] = apart ? ELSEWHERE : row;
    page.changed = true;
  }

  void flush() {
    touched.forEach(
        (first, page) -> {
          if (page.changed) {
            write(keyOf(first), page);
          }
        });
    touched.clear();
  }

  /** The key of the page that holds a key. A scan from there finds it. */
  byte[] pageKey(byte[] key) {
    return keyOf(number(key) & -ROWS);
  }

  /** Visits the rows of a stored page from a key on, and returns whether the visitor wants more. */
  boolean visit(byte[] pageKey, byte[] stored, byte[] from, Store.Visitor visitor) {
    Page page = parse(stored);
    for (int slot = 0; slot < ROWS; slot++) {
      byte[] key = page.rows[slot] == null ? null : keyOf(number(pageKey) + slot);
      if (key != null
          && Arrays.compareUnsigned(key, from) >= 0
          && !visitor.visit(key, requireNonNull(resolve(key, page.rows[slot])))) {
        return false;
      }
    }
    return true;
  }

  private byte @Nullable [] resolve(byte[] key, byte @Nullable [] row) {
    return row == ELSEWHERE ? store.get(Keys.concat(APART_MARK, key)) : row;
  }

  private Page page(byte[] key) {
    if (touched.size() > MOST_PAGES_HELD) {
      flush();
    }
    return touched.computeIfAbsent(
        number(key) & -ROWS,
        first -> {
          byte[] stored = store.get(keyOf(first));
          return stored == null ? new Page() : parse(stored);
        });
  }

  private long number(byte[] key) {
    return Keys.toLong(key, prefix.length);
  }

  private int slot(byte[] key) {
    return (int) (number(key) & (ROWS - 1));
  }

  private void write(byte[] key, Page page) {
    int size = ROWS;
    boolean any = false;
    for (byte[] row : page.rows) {
      size += row == null ? 0 : row.length;
      any |= row != null;
    }
    if (!any) {
      store.delete(key);
      return;
    }
    byte[] stored = new byte[size];
    int at = 0;
    for (byte[] row : page.rows) {
      stored[at++] = (byte) (row == null ? 0 : row == ELSEWHERE ? APART : row.length);
      if (row != null) {
        System.arraycopy(row, 0, stored, at, row.length);
        at += row.length;
      }
    }
    store.put(key, stored);
  }

  /** No row is encoded in no bytes, so that length stands for none. */
  private static Page parse(byte[] stored) {
    Page page = new Page();
    for (int slot = 0, at = 0; slot < ROWS; slot++) {
      int length = Byte.toUnsignedInt(stored[at++]);
      if (length == APART) {
        page.rows[slot] = ELSEWHERE;
      } else if (length > 0) {
        page.rows[slot] = Arrays.copyOfRange(stored, at, at + length);
        at += length;
      }
    }
    return page;
  }
}
