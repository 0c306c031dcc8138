package io.freshet.pipeline.sink;

import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Generation;
import io.freshet.log.frame.Message;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Messages of a group's log that the target does not have yet, summed by generation. */
final class Pending {
  private final Map<Long, Generation> started = new LinkedHashMap<>();
  private final Map<Long, RowSum> sums = new HashMap<>();

  void start(Generation generation) {
    started.put(generation.id(), generation);
    sums.remove(generation.id());
  }

  void add(Message.Deltas deltas) {
    sums.computeIfAbsent(deltas.generation(), unused -> new RowSum()).addAll(deltas.rows());
  }

  /** Takes over all of the other, which is not used afterwards. */
  void absorb(Pending later) {
    later.started().forEach(this::start);
    later.sums.forEach(
        (generation, sum) -> {
          RowSum earlier = sums.putIfAbsent(generation, sum);
          if (earlier != null) {
            earlier.addAll(sum.toList());
          }
        });
  }

  List<Generation> started() {
    return List.copyOf(started.values());
  }

  List<WeightedRow> deltas(Generation generation) {
    RowSum sum = sums.get(generation.id());
    return sum == null ? List.of() : sum.toList();
  }

  long footprint() {
    return sums.values().stream().mapToLong(RowSum::footprint).sum();
  }
}
