package io.freshet.sql.answer;

import io.freshet.core.catalog.Column;
import io.freshet.core.row.RowCodec;
import io.freshet.core.row.WeightedRow;
import java.nio.file.Path;
import java.util.List;

/** Compares a table's rows with the source's answer, in bounded memory. For one thread. */
public final class Comparison implements AutoCloseable {
  private final List<Column> columns;
  private final Latitude latitude;
  private final Tally all;
  private long rows;

  /** The directory is made when the rows outgrow memory. */
  public Comparison(List<Column> columns, Latitude latitude, Path scratchDirectory) {
    this.columns = List.copyOf(columns);
    this.latitude = latitude;
    this.all = new Tally(scratchDirectory);
  }

  /** Adds a row of the source's answer. */
  public void expected(WeightedRow row) {
    rows += row.weight();
    all.add(
        Entry.of(RowCodec.encode(row.row().select(latitude.key())), row.row(), row.weight(), 0));
  }

  /** Adds a row of the table, or a delta to it. Weights may cancel, in any order. */
  public void actual(WeightedRow row) {
    all.add(
        Entry.of(RowCodec.encode(row.row().select(latitude.key())), row.row(), 0, row.weight()));
  }

  /** Compares what has been added. */
  public Difference finish() {
    return Difference.of(rows, columns, all.read());
  }

  /** Deletes the scratch files. */
  @Override
  public void close() {
    all.close();
  }
}
