package io.freshet.jdbc.engine;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Bytes;
import io.freshet.jdbc.storage.Storage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A database's bulk path. The rows here are of cells, one for each field of the shape. */
public interface Rows {
  void insert(Shape table, List<Row> rows) throws SQLException;

  /**
   * Deletes by the shape's index, and returns how many rows went.
   *
   * @param lookups the cells of {@link Shape#lookup}, each weighted by the number of copies to
   *     delete, which is 1 if the shape has a key
   */
  long delete(Shape table, List<WeightedRow> lookups) throws SQLException;

  /** Whether it has {@link #update}. */
  default boolean updates() {
    return true;
  }

  /** Overwrites the row that has each one's unique key, and returns how many were there. */
  long update(Shape table, List<Row> rows) throws SQLException;

  /** Deletes up to so many rows whose indexed field is below a cell, and returns their number. */
  long deleteBelow(Shape table, int field, Object cell, int limit) throws SQLException;

  /** Reads a cell that was selected by {@link Storage#read}. */
  default @Nullable Object cell(ResultSet row, int column, Storage storage) throws SQLException {
    if (!storage.binary()) {
      return row.getString(column);
    }
    byte[] bytes = row.getBytes(column);
    return bytes == null ? null : new Bytes(bytes);
  }

  /** The size of the pieces in which staged rows are best kept. */
  default int stagingBytes() {
    return 128 << 10;
  }
}
