package io.freshet.topology;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.log.frame.Message;
import io.freshet.topology.dataflow.DeltaLogs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Adds up a deltas log, whole epochs at a time, and checks its order. */
public final class LocalSink implements DeltaLogs {
  private final Map<Long, RowSum> rows = new HashMap<>();
  private final List<Message.Deltas> open = new ArrayList<>();
  private final Consumer<Message.EpochEnd> afterEpoch;
  private Message.@Nullable EpochEnd last;

  public LocalSink(Consumer<Message.EpochEnd> afterEpoch) {
    this.afterEpoch = afterEpoch;
  }

  @Override
  public void append(long group, Message message) {
    if (message instanceof Message.Start start) {
      assertThat(rows.put(start.generation().id(), new RowSum())).isNull();
    } else if (message instanceof Message.Deltas deltas) {
      open.add(deltas);
    } else {
      Message.EpochEnd end = (Message.EpochEnd) message;
      if (last != null) {
        assertThat(end.epoch()).isGreaterThan(last.epoch());
        assertThat(end.commit().position()).isGreaterThanOrEqualTo(last.commit().position());
        // Only a new layout may skip epochs, and it has none of the old generations.
        if (!Collections.disjoint(ids(last), ids(end))) {
          assertThat(end.epoch()).isEqualTo(last.epoch() + 1);
        }
      }
      open.forEach(deltas -> rows.get(deltas.generation()).addAll(deltas.rows()));
      open.clear();
      last = end;
      afterEpoch.accept(end);
    }
  }

  /** A generation's rows at the end of the last epoch, each as often as it is there. */
  public List<Row> rows(long generation) {
    List<Row> all = new ArrayList<>();
    for (WeightedRow row : rows.get(generation).toList()) {
      assertThat(row.weight()).as("the weight of %s", row.row()).isPositive();
      all.addAll(Collections.nCopies((int) row.weight(), row.row()));
    }
    return all;
  }

  public Message.Standing standing(long generation) {
    return requireNonNull(last).generations().stream()
        .filter(standing -> standing.generation() == generation)
        .findFirst()
        .orElseThrow();
  }

  private static List<Long> ids(Message.EpochEnd end) {
    return end.generations().stream().map(Message.Standing::generation).toList();
  }
}
