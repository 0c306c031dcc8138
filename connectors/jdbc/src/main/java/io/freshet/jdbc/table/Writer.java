package io.freshet.jdbc.table;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Written;
import io.freshet.jdbc.engine.OversizedRow;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.engine.Rows;
import io.freshet.jdbc.engine.Shape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Adds deltas to one table, at a cost that the deltas set. */
final class Writer {
  private static final long BATCH_BYTES = 4 << 20;

  private interface Bulk {
    long write(List<Row> cells) throws SQLException;
  }

  private final Rows rows;
  private final RowLayout layout;
  private final Shape shape;
  private final boolean updating;
  private Written written = Written.NOTHING;

  /** Takes whether a delete and an insert that share a key become an update. */
  Writer(Rows rows, RowLayout layout, Shape shape, boolean updating) {
    this.rows = rows;
    this.layout = layout;
    this.shape = shape;
    this.updating = updating;
  }

  /** All deletes go first, so that no unique index sees a key twice. */
  Written apply(Deltas deltas) throws SQLException {
    if (deltas.mayDelete()) {
      deltas.forEach(batch -> delete(split(batch).deletes()));
    }
    deltas.forEach(
        batch -> {
          Edits edits = split(batch);
          long updated = write(edits.updates(), cells -> rows.update(shape, cells));
          long inserted =
              write(
                  edits.inserts(),
                  cells -> {
                    rows.insert(shape, cells);
                    return cells.size();
                  });
          written = written.plus(new Written(inserted + updated, updated));
        });
    return written;
  }

  private Edits split(List<WeightedRow> batch) {
    return Edits.of(batch, shape.key(), updating);
  }

  private void delete(List<WeightedRow> deletes) throws SQLException {
    if (!deletes.isEmpty()) {
      long expected = -deletes.stream().mapToLong(WeightedRow::weight).sum();
      requireAll(
          expected,
          rows.delete(
              shape,
              deletes.stream()
                  .map(delta -> new WeightedRow(layout.lookup(delta.row()), -delta.weight()))
                  .toList()));
      written = written.plus(new Written(0, expected));
    }
  }

  /** Writes each row as often as its weight says, and returns how many that made. */
  private long write(List<WeightedRow> deltas, Bulk bulk) throws SQLException {
    List<Row> values = new ArrayList<>();
    List<Row> cells = new ArrayList<>();
    long count = 0;
    long bytes = 0;
    for (WeightedRow delta : deltas) {
      Row stored = layout.cells(delta.row());
      for (long copy = 0; copy < delta.weight(); copy++, count++) {
        values.add(delta.row());
        cells.add(stored);
        bytes += stored.footprint();
        if (bytes >= BATCH_BYTES) {
          flush(values, cells, bulk);
          bytes = 0;
        }
      }
    }
    if (!cells.isEmpty()) {
      flush(values, cells, bulk);
    }
    return count;
  }

  private void flush(List<Row> values, List<Row> cells, Bulk bulk) throws SQLException {
    try {
      requireAll(cells.size(), bulk.write(cells));
    } catch (OversizedRow oversized) {
      Row row = values.get(oversized.index());
      int largest =
          IntStream.range(0, row.size())
              .boxed()
              .max(Comparator.comparingLong(i -> row.select(List.of(i)).footprint()))
              .orElseThrow();
      throw layout.unfit(row, largest, oversized.getMessage());
    }
    values.clear();
    cells.clear();
  }

  private static void requireAll(long expected, long found) {
    if (found != expected) {
      throw Refusal.tampered(
          "was changed by someone else: it had %d rows where %d were to be changed"
              .formatted(found, expected));
    }
  }
}
