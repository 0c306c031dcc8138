package io.freshet.sql.answer;

import io.freshet.core.catalog.Column;
import io.freshet.core.row.WeightedRow;
import java.nio.file.Path;
import java.util.List;

/**
 * Compares a table's rows with the source's answer. Rows beyond a few megabytes are sorted on disk,
 * so the heap holds some tens of megabytes and a few dozen rows. For one thread.
 */
public final class Comparison implements AutoCloseable {
  private final List<Column> columns;
  private final Latitude latitude;
  private final Path directory;
  private final Tally all;
  private long rows;

  /** The directory is made when the rows outgrow memory. Comparisons may share one. */
  public Comparison(List<Column> columns, Latitude latitude, Path scratchDirectory) {
    this.columns = List.copyOf(columns);
    this.latitude = latitude;
    this.directory = scratchDirectory;
    this.all = new Tally(scratchDirectory);
  }

  /** Adds a row of the source's answer. */
  public void expected(WeightedRow row) {
    rows += row.weight();
    all.add(Entry.of(latitude.key(row.row()), row.row(), row.weight(), 0));
  }

  /** Adds a row of the table, or a delta to it. Weights may cancel, in any order. */
  public void actual(WeightedRow row) {
    all.add(Entry.of(latitude.key(row.row()), row.row(), 0, row.weight()));
  }

  /** Compares what has been added. If some rows are wrong, those that may be right are left out. */
  public Difference finish() {
    Difference difference = report(all.read());
    if (difference.isNone()) {
      return difference;
    }
    for (Shape shape : latitude.shapes()) {
      difference = new Judge(latitude, shape, directory, this::report).judge(all);
      if (difference.undecided() == null) {
        break;
      }
    }
    return difference;
  }

  /** Deletes the scratch files. */
  @Override
  public void close() {
    all.close();
  }

  private Difference report(Cursor entries) {
    return Difference.of(rows, columns, entries);
  }
}
