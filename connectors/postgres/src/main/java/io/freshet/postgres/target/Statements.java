package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.catalog.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The SQL that writes one view's table, called {@code t}. Rows come from a relation {@code d} that
 * has a {@code weight} and cells.
 */
final class Statements {
  private final String table;
  private final RowLayout layout;
  private final List<TargetColumn> columns;

  /** Takes a column for each cell. */
  Statements(TableName table, RowLayout layout, List<TargetColumn> columns) {
    this.table = quoteIdentifier(table);
    this.layout = layout;
    this.columns = columns;
  }

  /** A relation made of one text[] parameter for the weights, and one for each of these cells. */
  static String parameters(List<Integer> cells) {
    return "unnest(?::bigint[]%s) AS d(weight%s)"
        .formatted(", ?".repeat(cells.size()), RowLayout.following(cells, cell -> "c" + cell));
  }

  /** Inserts each row as often as its weight says. */
  String insert(String rows) {
    return insertOnce(rows + ", generate_series(1, d.weight)");
  }

  /** Inserts each row once, whatever its weight. */
  String insertOnce(String rows) {
    return "INSERT INTO %s (%s) SELECT %s FROM %s"
        .formatted(
            table,
            RowLayout.list(layout.cells(), layout::column),
            RowLayout.list(layout.cells(), this::value),
            rows);
  }

  /** Deletes each row as often as its negative weight says, or as often as it is there. */
  String delete(String rows) {
    return "DELETE FROM ONLY %s AS t USING %s, %s WHERE t.ctid = found.ctid"
        .formatted(table, rows, find(layout.keyed() ? "1" : "-d.weight"));
  }

  /** Overwrites the row that has each key. */
  String update(String rows) {
    return "UPDATE ONLY %s AS t SET %s FROM %s, %s WHERE t.ctid = found.ctid"
        .formatted(table, assignments(), rows, find("1"));
  }

  /** The limit keeps the planner from making a join of it, which could read the whole index. */
  private String find(String limit) {
    return "LATERAL (SELECT ctid FROM ONLY %s AS t WHERE %s LIMIT %s) AS found"
        .formatted(table, sameKey(), limit);
  }

  /**
   * Gives each row the hash that a sum has for its values. Not every type has equality: texts do.
   */
  String rehash(String sum) {
    return """
        UPDATE ONLY %s AS t SET %2$s = d.c%3$d FROM %4$s AS d
        WHERE ROW(%5$s)::text = ROW(%6$s)::text COLLATE "C" AND t.%2$s IS DISTINCT FROM d.c%3$d
        """
        .formatted(
            table,
            RowLayout.HASH_COLUMN,
            layout.lookup().get(0),
            sum,
            RowLayout.list(layout.identity(), cell -> "t." + layout.column(cell)),
            RowLayout.list(layout.identity(), cell -> "d.c" + cell));
  }

  /** Deletes the rows that a sum lacks: judged by their key alone, or by all their values. */
  String deleteStrangers(String sum, boolean byKey) {
    return "DELETE FROM ONLY %s AS t WHERE NOT EXISTS (SELECT FROM %s AS d WHERE %s AND %s)"
        .formatted(table, sum, sameKey(), sameValues(byKey ? layout.identity() : layout.cells()));
  }

  /** Deletes the copies of a row beyond its weight in a sum, first those whose values are wrong. */
  String deleteSurplus(String sum) {
    return """
        DELETE FROM ONLY %1$s WHERE ctid IN (
          SELECT place FROM (
            SELECT t.ctid, d.weight, row_number() OVER (PARTITION BY %2$s ORDER BY %3$s DESC)
            FROM ONLY %1$s AS t JOIN %4$s AS d ON %5$s) AS copies (place, weight, copy)
          WHERE copy > weight)
        """
        .formatted(
            table,
            RowLayout.list(layout.lookup(), cell -> "t." + layout.column(cell)),
            sameValues(layout.cells()),
            sum,
            sameKey());
  }

  /** Overwrites the rows whose values differ from those that a sum has for their key. */
  String updateDiffering(String sum) {
    return "UPDATE ONLY %s AS t SET %s FROM %s AS d WHERE %s AND NOT %s"
        .formatted(table, assignments(), sum, sameKey(), sameValues(layout.cells()));
  }

  /** Inserts the rows of a sum whose key the table lacks. */
  String insertNewKeys(String sum) {
    return insert(
        "(SELECT * FROM %s AS d WHERE NOT EXISTS (SELECT FROM ONLY %s AS t WHERE %s)) AS d"
            .formatted(sum, table, sameKey()));
  }

  /** Inserts the copies of a row that are short of its weight in a sum. */
  String insertMissing(String sum) {
    return insert(
        """
        (SELECT d.weight - coalesce(t.%3$s_copies, 0) AS weight, %6$s
          FROM %4$s AS d
            LEFT JOIN (SELECT %2$s, count(*) AS %3$s_copies FROM ONLY %1$s GROUP BY %2$s) AS t
            ON %5$s
          WHERE d.weight > coalesce(t.%3$s_copies, 0)) AS d
        """
            .formatted(
                table,
                RowLayout.list(layout.lookup(), layout::column),
                RowLayout.HASH_COLUMN,
                sum,
                sameKey(),
                RowLayout.list(layout.cells(), cell -> "d.c" + cell)));
  }

  private String value(int cell) {
    return "d.c" + cell + "::" + columns.get(cell).type();
  }

  private String assignments() {
    List<Integer> cells = new ArrayList<>(layout.cells());
    cells.removeAll(layout.lookup());
    return RowLayout.list(cells, cell -> layout.column(cell) + " = " + value(cell));
  }

  private String sameKey() {
    return layout.lookup().stream()
        .map(cell -> "t." + layout.column(cell) + " = " + value(cell))
        .collect(Collectors.joining(" AND "));
  }

  /** Binary equality, which every type has, and which tells 1.0 from 1.00. */
  private String sameValues(List<Integer> cells) {
    return "record_image_eq(ROW(%s), ROW(%s))"
        .formatted(
            RowLayout.list(cells, cell -> "t." + layout.column(cell)),
            RowLayout.list(cells, cell -> "d.c" + cell));
  }
}
