package io.freshet.core.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A table whose changes can be captured.
 *
 * @param columns those that the log carries, in the table's order
 * @param key the places of the columns by which the log names a row; empty if it sends whole rows
 *     and the table may hold duplicates
 * @param computed the generated columns that the log leaves out, in the table's order
 * @param version differs after any change that can alter the rows without the log saying so, such
 *     as a table created anew or a detached partition
 * @param columnVersions by name; one differs after a change that can alter just that column's
 *     values without the log saying so
 * @param traces what else tells of such a change
 * @param descendants the tables whose rows a query of this one reads too, and which are captured
 *     apart
 */
public record Table(
    TableName name,
    List<Column> columns,
    List<Integer> key,
    List<Computed> computed,
    String version,
    Map<String, String> columnVersions,
    Traces traces,
    List<TableName> descendants)
    implements Relation {
  /**
   * A generated column.
   *
   * @param place its place among {@link #allColumns}
   * @param expression over the logged columns; null if no single one holds for all rows
   * @param stored whether a descendant's rows follow its own expression, and not this one
   */
  public record Computed(Column column, int place, @Nullable String expression, boolean stored) {
    Computed at(int newPlace) {
      return new Computed(column, newPlace, expression, stored);
    }
  }

  /**
   * For a source that keeps no record of rewriting a column. A rewrite leaves both new files and a
   * new stamp on the column, and harmless changes leave just one of the two.
   */
  public record Traces(String files, Map<String, String> stamps) {
    public static final Traces NONE = new Traces("", Map.of());

    boolean suggestRewrite(Traces earlier, String column) {
      return !files.equals(earlier.files)
          && !Objects.equals(stamps.get(column), earlier.stamps.get(column));
    }
  }

  /** One without traces or descendants. */
  public Table(
      TableName name,
      List<Column> columns,
      List<Integer> key,
      List<Computed> computed,
      String version,
      Map<String, String> columnVersions) {
    this(name, columns, key, computed, version, columnVersions, Traces.NONE, List.of());
  }

  /** One whose columns have no versions. */
  public Table(
      TableName name,
      List<Column> columns,
      List<Integer> key,
      List<Computed> computed,
      String version) {
    this(name, columns, key, computed, version, Map.of());
  }

  /** What a star stands for: the logged and the computed columns. */
  public List<Column> allColumns() {
    List<Column> all = new ArrayList<>(columns);
    computed.forEach(generated -> all.add(generated.place(), generated.column()));
    return all;
  }

  public List<String> keyNames() {
    return key.stream().map(place -> columns.get(place).name()).toList();
  }

  /** The table with just some of its columns. Those of its key stay in any case. */
  public Table keeping(Predicate<String> wanted) {
    List<Column> keyColumns = key.stream().map(columns::get).toList();
    List<Column> all =
        allColumns().stream()
            .filter(column -> wanted.test(column.name()) || keyColumns.contains(column))
            .toList();
    List<Column> kept = all.stream().filter(columns::contains).toList();
    return new Table(
        name,
        kept,
        keyColumns.stream().map(kept::indexOf).toList(),
        computed.stream()
            .map(generated -> generated.at(all.indexOf(generated.column())))
            .filter(generated -> generated.place() >= 0)
            .toList(),
        version,
        columnVersions,
        traces,
        descendants);
  }

  /**
   * Whether a column of an earlier description is still here, with the values that the log gave.
   */
  public boolean continues(Table earlier, Column column) {
    int place = indexOf(column.name());
    return place >= 0
        && columns.get(place).type().equals(column.type())
        && Objects.equals(
            columnVersions.get(column.name()), earlier.columnVersions.get(column.name()))
        && !traces.suggestRewrite(earlier.traces, column.name());
  }

  /** Whether the log has told of every row that came or went since an earlier description. */
  public boolean continues(Table earlier) {
    return version.equals(earlier.version);
  }

  /** Whether a plan for an earlier description unites the same tables, and computes alike. */
  public boolean expandsAs(Table earlier) {
    return descendants.equals(earlier.descendants)
        && earlier.computed.stream()
            .allMatch(old -> computed.stream().anyMatch(now -> now.at(old.place()).equals(old)));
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
