package io.freshet.core.source;

import io.freshet.core.row.Row;
import org.jspecify.annotations.Nullable;

/**
 * One change to a table. Its rows have all the columns of the {@link Table}, in order.
 *
 * @param before the old row of an update or a delete. For a table with a key, only the key's
 *     columns count, and an update that keeps its key may leave the row out.
 * @param after the new row of an insert or an update, in which {@link Unchanged} may stand
 */
public record Change(Kind kind, @Nullable Row before, @Nullable Row after) {
  /** What happened. */
  public enum Kind {
    INSERT,
    UPDATE,
    DELETE,
    TRUNCATE
  }

  public static Change insert(Row row) {
    return new Change(Kind.INSERT, null, row);
  }

  public static Change update(@Nullable Row before, Row after) {
    return new Change(Kind.UPDATE, before, after);
  }

  public static Change delete(Row row) {
    return new Change(Kind.DELETE, row, null);
  }

  public static Change truncate() {
    return new Change(Kind.TRUNCATE, null, null);
  }

  /** About how many bytes of heap the change takes. */
  public long footprint() {
    return 32 + (before == null ? 0 : before.footprint()) + (after == null ? 0 : after.footprint());
  }
}
