package io.freshet.topology.mirror;

import static java.util.Objects.requireNonNull;

import io.freshet.core.source.Change;
import io.freshet.core.store.Store;
import io.freshet.log.definition.MirroredTable;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.Records;
import io.freshet.topology.task.Space;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/** The mirrored tables. It applies their changes and hands the deltas to the generations. */
final class Tables {
  private final Store store;
  private final Records<TableState> states;

  Tables(Store store) {
    this.store = store;
    this.states = new Records<>(Space.TABLES.of(store), TableState.class);
  }

  /** Keeps just these tables, and returns the ids of those that have gone. */
  List<Long> define(List<MirroredTable> tables) {
    Set<Long> wanted = new HashSet<>();
    for (MirroredTable table : tables) {
      wanted.add(table.id());
      if (states.get(table.id()) == null) {
        states.put(table.id(), new TableState(table, false, false, ""));
      }
    }
    List<Long> gone =
        all().stream().map(TableState::id).filter(id -> !wanted.contains(id)).toList();
    gone.forEach(states::remove);
    return gone;
  }

  List<TableState> all() {
    return states.all();
  }

  boolean has(long table) {
    return states.get(table) != null;
  }

  TableState get(long table) {
    return requireNonNull(states.get(table));
  }

  void markLoaded(long table) {
    states.put(table, get(table).asLoaded());
  }

  TableRows rows(long table, Fuel fuel) {
    return new TableRows(get(table).table(), store, fuel);
  }

  boolean isEmpty(long table) {
    Fuel oneRow = new Fuel(1);
    return rows(table, oneRow).read(TableRows.START, oneRow, new ArrayList<>()) == null;
  }

  /** Applies changes up to the first TRUNCATE, or a piece of that, and returns those left. */
  List<Change> apply(long table, List<Change> changes, Fuel fuel, List<Delta> deltas) {
    TableState state = get(table);
    int plain = 0;
    while (plain < changes.size() && changes.get(plain).kind() != Change.Kind.TRUNCATE) {
      plain++;
    }
    if (plain > 0 || changes.isEmpty()) {
      if (!rows(table, fuel).apply(changes.subList(0, plain), deltas)) {
        states.put(table, state.asDiverged());
      }
      return changes.subList(plain, changes.size());
    }
    byte[] from = HexFormat.of().parseHex(state.truncatedTo());
    byte[] next = rows(table, fuel).truncate(from, fuel, deltas);
    states.put(table, state.withTruncatedTo(next == null ? "" : HexFormat.of().formatHex(next)));
    return next == null ? changes.subList(1, changes.size()) : changes;
  }
}
