package io.freshet.topology.mirror;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A table's deltas as the scans want them. Scans of the same columns share their rows. */
final class Selections {
  private final List<Delta> deltas;
  private final Map<List<Integer>, List<WeightedRow>> byColumns = new HashMap<>();

  Selections(List<Delta> deltas) {
    this.deltas = deltas;
  }

  /** Leaves out the updates that touch none of the columns. Nobody changes the result. */
  List<WeightedRow> of(List<Integer> columns) {
    return byColumns.computeIfAbsent(columns, this::select);
  }

  private List<WeightedRow> select(List<Integer> columns) {
    List<WeightedRow> rows = new ArrayList<>(deltas.size());
    boolean whole =
        !deltas.isEmpty()
            && columns.equals(IntStream.range(0, deltas.get(0).row().size()).boxed().toList());
    for (Delta delta : deltas) {
      Row row = whole ? delta.row() : delta.row().select(columns);
      WeightedRow last = rows.isEmpty() ? null : rows.get(rows.size() - 1);
      if (last != null && last.weight() == -delta.weight() && last.row().equals(row)) {
        rows.remove(rows.size() - 1);
      } else {
        rows.add(new WeightedRow(row, delta.weight()));
      }
    }
    return rows;
  }
}
