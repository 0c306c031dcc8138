package io.freshet.topology.operator.window;

import io.freshet.sql.expression.EvaluationException;
import org.jspecify.annotations.Nullable;

/** NTILE. As in the source, the first row with a count of buckets decides it for the partition. */
final class Tile implements Tracker {
  private final int column;
  private final long size;
  private long buckets;
  private long number;

  Tile(int column, long size, Checkpoint.Reader state) {
    this.column = column;
    this.size = size;
    this.buckets = state.in.readLong();
    this.number = state.in.readLong();
  }

  @Override
  public void arrive(SortedRows.Entry current) {
    if (number > 0) {
      number++;
    } else if (current.row.get(column) instanceof Long count) {
      buckets = count;
      number = 1;
    }
  }

  @Override
  public @Nullable Object value(SortedRows.Entry current) {
    if (number == 0) {
      return null;
    }
    if (buckets <= 0) {
      throw new EvaluationException("argument of ntile must be greater than zero");
    }
    long small = size / buckets;
    long large = size % buckets;
    long beyondLarge = number - 1 - large * (small + 1);
    return 1 + (beyondLarge < 0 ? (number - 1) / (small + 1) : large + beyondLarge / small);
  }

  @Override
  public void write(Checkpoint.Writer state) {
    state.out.writeLong(buckets).writeLong(number);
  }
}
