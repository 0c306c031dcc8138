package io.freshet.topology.operator.state;

import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Bytes;
import io.freshet.topology.operator.Remainder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prepares batches to be taken in piece by piece. */
public final class Batches {
  private Batches() {}

  /**
   * Each row once, with the insertions first. Any part of the result may be applied alone without a
   * weight falling below zero, and an update never passes through a state that has neither row.
   */
  public static List<WeightedRow> net(List<WeightedRow> batch) {
    RowSum sum = new RowSum();
    sum.addAll(batch);
    List<WeightedRow> rows = sum.toList();
    rows.sort(Comparator.comparing(change -> change.weight() < 0));
    return rows;
  }

  /** What is left of a batch: some rows and then whole groups. Null if that is nothing. */
  public static @Nullable Remainder remainder(
      List<WeightedRow> first, List<Grouping.Changes> later, byte @Nullable [] cursor) {
    List<WeightedRow> rows = new ArrayList<>(first);
    later.forEach(group -> rows.addAll(group.rows()));
    return rows.isEmpty() ? null : new Remainder(rows, cursor == null ? null : new Bytes(cursor));
  }
}
