package io.freshet.sqlite;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Bytes;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.engine.Rows;
import io.freshet.jdbc.engine.Shape;
import io.freshet.jdbc.engine.Sql;
import io.freshet.jdbc.storage.Storage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Batches of one prepared statement, which in this process cost no round trip. */
final class SqliteRows implements Rows {
  static final String ADDRESS = "_rowid_";

  private final Sql sql;

  SqliteRows(Sql sql) {
    this.sql = sql;
  }

  /**
   * OR ABORT keeps a table's own ON CONFLICT clause from skipping or replacing a row in silence.
   */
  @Override
  public void insert(Shape table, List<Row> rows) throws SQLException {
    long inserted =
        run(
            "INSERT OR ABORT INTO %s (%s) VALUES (%s)"
                .formatted(
                    name(table),
                    Shape.names(table.fields()),
                    Sql.repeat("?", ", ", table.fields().size())),
            rows);
    if (inserted != rows.size()) {
      throw new Refusal("cannot take its rows: a trigger holds some back", "Drop the trigger.");
    }
  }

  @Override
  public long delete(Shape table, List<WeightedRow> lookups) throws SQLException {
    if (!table.key().isEmpty()) {
      return run(
          "DELETE FROM " + name(table) + " WHERE " + found(table),
          lookups.stream().map(WeightedRow::row).toList());
    }
    return run(
        deleteSome(table, found(table)),
        lookups.stream().map(lookup -> lookup.row().concat(Row.of(lookup.weight()))).toList());
  }

  @Override
  public long update(Shape table, List<Row> rows) throws SQLException {
    List<Integer> others =
        IntStream.range(0, table.fields().size())
            .boxed()
            .filter(i -> !table.lookup().contains(i))
            .toList();
    List<Integer> order = Stream.concat(others.stream(), table.lookup().stream()).toList();
    return run(
        "UPDATE OR ABORT %s SET %s WHERE %s"
            .formatted(
                name(table),
                Shape.list(table.select(others), ", ", field -> field.quoted() + " = ?"),
                found(table)),
        rows.stream().map(row -> row.select(order)).toList());
  }

  @Override
  public long deleteBelow(Shape table, int field, Object cell, int limit) throws SQLException {
    return sql.update(deleteSome(table, table.fields().get(field).quoted() + " < ?"), cell, limit);
  }

  @Override
  public @Nullable Object cell(ResultSet row, int column, Storage storage) throws SQLException {
    Object cell = row.getObject(column);
    if (cell instanceof Integer number) {
      return number.longValue();
    }
    return cell instanceof byte[] bytes ? new Bytes(bytes) : cell;
  }

  private long run(String statement, List<Row> rows) throws SQLException {
    return Arrays.stream(sql.batch(statement, rows)).asLongStream().sum();
  }

  private static String deleteSome(Shape table, String condition) {
    return "DELETE FROM %1$s WHERE %2$s IN (SELECT %2$s FROM %1$s WHERE %3$s LIMIT ?)"
        .formatted(name(table), ADDRESS, condition);
  }

  private static String found(Shape table) {
    return Shape.list(table.select(table.lookup()), " AND ", field -> field.quoted() + " = ?");
  }

  private static String name(Shape table) {
    return Sql.quote(table.place().name());
  }
}
