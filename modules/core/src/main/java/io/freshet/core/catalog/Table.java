package io.freshet.core.catalog;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * A table whose changes can be captured.
 *
 * @param columns those that the log carries, in the table's order
 * @param key the places of the columns by which the log names a row; empty if it sends whole rows
 *     and the table may hold duplicates
 * @param unloggedColumns the names of further columns, which the log leaves out
 * @param version differs after any change that can alter the rows without the log saying so, such
 *     as a table created anew or a detached partition
 * @param columnVersions by name; one differs after a change that can alter just that column's
 *     values without the log saying so
 */
public record Table(
    TableName name,
    List<Column> columns,
    List<Integer> key,
    List<String> unloggedColumns,
    String version,
    Map<String, String> columnVersions)
    implements Relation {
  /** One whose columns have no versions. */
  public Table(
      TableName name,
      List<Column> columns,
      List<Integer> key,
      List<String> unloggedColumns,
      String version) {
    this(name, columns, key, unloggedColumns, version, Map.of());
  }

  /** The table with just some of its columns. Those of its key stay in any case. */
  public Table keeping(Predicate<String> wanted) {
    List<Column> keyColumns = key.stream().map(columns::get).toList();
    List<Column> kept =
        columns.stream()
            .filter(column -> wanted.test(column.name()) || keyColumns.contains(column))
            .toList();
    return new Table(
        name,
        kept,
        keyColumns.stream().map(kept::indexOf).toList(),
        unloggedColumns,
        version,
        columnVersions);
  }

  /**
   * Whether a column of an earlier description is still here, with the values that the log gave.
   */
  public boolean continues(Table earlier, Column column) {
    int place = indexOf(column.name());
    return place >= 0
        && columns.get(place).type().equals(column.type())
        && Objects.equals(
            columnVersions.get(column.name()), earlier.columnVersions.get(column.name()));
  }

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
