package io.freshet.core.catalog;

import java.util.List;

/**
 * A table whose changes can be captured.
 *
 * @param columns those that the log carries, in the table's order
 * @param key the places of the columns by which the log names a row; empty if it sends whole rows
 *     and the table may hold duplicates
 * @param unloggedColumns the names of further columns, which the log leaves out
 * @param version differs after any change that can alter the rows without the log saying so, such
 *     as a table created anew or a detached partition
 */
public record Table(
    TableName name,
    List<Column> columns,
    List<Integer> key,
    List<String> unloggedColumns,
    String version)
    implements Relation {

  /**
   * Whether the log has told of every change to an earlier description's columns. A version only
   * grows longer when a column is added, which leaves the others as they were.
   */
  public boolean continues(Table earlier) {
    return version.startsWith(earlier.version);
  }

  /** The table as a stream is told of one that is only watched. */
  public Table withoutColumns() {
    return new Table(name, List.of(), List.of(), List.of(), version);
  }

  /** The place of a column, or -1. */
  public int indexOf(String column) {
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equals(column)) {
        return i;
      }
    }
    return -1;
  }
}
