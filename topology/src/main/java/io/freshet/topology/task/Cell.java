package io.freshet.topology.task;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.store.Store;
import org.jspecify.annotations.Nullable;

/** One small row in a store, written only when it differs. */
public final class Cell {
  private final Store store;
  private final byte[] key;
  private @Nullable Row row;

  public Cell(Store store, int key) {
    this.store = store;
    this.key = new byte[] {(byte) key};
    byte[] stored = store.get(this.key);
    row = stored == null ? null : RowCodec.decode(stored);
  }

  public @Nullable Row get() {
    return row;
  }

  public void set(Row next) {
    if (!next.equals(row)) {
      store.put(key, RowCodec.encode(next));
      row = next;
    }
  }
}
