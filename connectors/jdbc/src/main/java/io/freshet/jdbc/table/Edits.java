package io.freshet.jdbc.table;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Deltas, sorted by the statement that writes them. An update is given by its new row. */
public record Edits(
    List<WeightedRow> deletes, List<WeightedRow> updates, List<WeightedRow> inserts) {
  /**
   * Sorts deltas that hold each row once.
   *
   * @param updating whether a delete and an insert that share a key become an update
   */
  public static Edits of(List<WeightedRow> deltas, List<Integer> key, boolean updating) {
    Edits edits = new Edits(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    Map<Row, WeightedRow> leaving = new LinkedHashMap<>();
    for (WeightedRow delta : deltas) {
      boolean pairable = updating && delta.weight() == -1;
      if (delta.weight() < 0
          && !(pairable && leaving.putIfAbsent(delta.row().select(key), delta) == null)) {
        edits.deletes.add(delta);
      }
    }
    for (WeightedRow delta : deltas) {
      if (delta.weight() == 1
          && !leaving.isEmpty()
          && leaving.remove(delta.row().select(key)) != null) {
        edits.updates.add(delta);
      } else if (delta.weight() > 0) {
        edits.inserts.add(delta);
      }
    }
    edits.deletes.addAll(leaving.values());
    return edits;
  }
}
