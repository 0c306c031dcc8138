package io.freshet.core.row;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds up weighted rows, so that an insert and a delete of one row cancel. */
public final class RowSum {
  private final Map<Row, Long> weights = new LinkedHashMap<>();
  private long footprint;

  public void add(Row row, long weight) {
    if (weight == 0) {
      return;
    }
    int before = weights.size();
    weights.merge(row, weight, RowSum::sumUnlessZero);
    if (weights.size() != before) {
      footprint += (weights.size() - before) * row.footprint();
    }
  }

  public void addAll(Collection<WeightedRow> rows) {
    for (WeightedRow row : rows) {
      add(row.row(), row.weight());
    }
  }

  public boolean isEmpty() {
    return weights.isEmpty();
  }

  public int size() {
    return weights.size();
  }

  /** About how many bytes of heap the rows take. */
  public long footprint() {
    return footprint;
  }

  /** Each row once, and none with a weight of zero. */
  public List<WeightedRow> toList() {
    List<WeightedRow> rows = new ArrayList<>(weights.size());
    weights.forEach((row, weight) -> rows.add(new WeightedRow(row, weight)));
    return rows;
  }

  private static @Nullable Long sumUnlessZero(Long left, Long right) {
    long sum = Math.addExact(left, right);
    return sum == 0 ? null : sum;
  }
}
