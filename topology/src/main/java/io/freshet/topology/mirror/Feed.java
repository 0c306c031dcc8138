package io.freshet.topology.mirror;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Timestamps;
import io.freshet.log.definition.MirroredTable;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.dataflow.Dataflow;
import io.freshet.topology.task.Fuel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Feeds one generation's leaves: each scan with its columns of a table, and the clock. */
final class Feed {
  private record Reader(long table, List<Integer> columns, Dataflow.Entrance entrance) {}

  private final Dataflow dataflow;
  private final List<Reader> readers = new ArrayList<>();
  private final List<Dataflow.Entrance> clocks = new ArrayList<>();

  Feed(Dataflow dataflow, List<MirroredTable> tables) {
    this.dataflow = dataflow;
    dataflow
        .entrances()
        .forEach(
            (leaf, entrance) -> {
              if (leaf instanceof Plan.Scan scan) {
                readers.add(reader(scan, tables, entrance));
              } else if (leaf instanceof Plan.Clock) {
                clocks.add(entrance);
              }
            });
  }

  @Nullable String fault() {
    return dataflow.fault();
  }

  boolean readsRetired(MirroredTable mirrored) {
    return readers.stream()
        .filter(reader -> reader.table() == mirrored.id())
        .anyMatch(
            reader ->
                mirrored.retired().stream()
                    .map(mirrored.table()::indexOf)
                    .anyMatch(reader.columns()::contains));
  }

  void start(@Nullable Instant clock, long epoch) {
    dataflow.pushConstants(epoch);
    if (clock != null) {
      tick(null, clock, epoch);
    }
  }

  void push(long table, Selections deltas, long epoch, Fuel fuel) {
    for (Reader reader : readers) {
      if (reader.table() == table) {
        List<WeightedRow> rows = deltas.of(reader.columns());
        fuel.burnRows(rows.size());
        reader.entrance().push(rows, epoch);
      }
    }
  }

  void tick(@Nullable Instant before, Instant now, long epoch) {
    for (Dataflow.Entrance clock : clocks) {
      clock.push(
          before == null ? List.of(time(now, 1)) : List.of(time(before, -1), time(now, 1)), epoch);
    }
  }

  private static WeightedRow time(Instant time, long weight) {
    return new WeightedRow(Row.of(Timestamps.of(time)), weight);
  }

  private static Reader reader(
      Plan.Scan scan, List<MirroredTable> tables, Dataflow.Entrance entrance) {
    MirroredTable mirrored =
        tables.stream()
            .filter(table -> table.table().name().equals(scan.table()))
            .findFirst()
            .orElseThrow();
    List<Integer> columns =
        scan.columns().stream().map(column -> mirrored.table().indexOf(column.name())).toList();
    return new Reader(mirrored.id(), columns, entrance);
  }
}
