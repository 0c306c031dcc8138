package io.freshet.contract;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Table;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.Cut;
import io.freshet.core.value.Unchanged;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A table's rows, kept from a cut and from changes as a pipeline would. A change that cannot apply
 * fails.
 */
public final class TableCopy {
  private final Table table;
  private final Map<Row, Deque<Row>> byKey = new HashMap<>();

  public TableCopy(Table table, Cut cut) {
    this.table = table;
    cut.read(table, this::add);
  }

  /** Applies those that are of its table. */
  public void apply(List<Transcript.Entry> entries) {
    for (Transcript.Entry entry : entries) {
      if (entry.table().equals(table.name())) {
        apply(requireNonNull(entry.change(), entry::toString));
      }
    }
  }

  public List<Row> rows() {
    return byKey.values().stream().flatMap(Deque::stream).toList();
  }

  private void apply(Change change) {
    Row after = change.after();
    if (change.kind() == Change.Kind.TRUNCATE) {
      byKey.clear();
    } else if (change.kind() == Change.Kind.INSERT) {
      add(requireNonNull(after));
    } else {
      Deque<Row> rows = rowsLike(change.before() != null ? change.before() : requireNonNull(after));
      assertThat(rows).as("the old row of %s", change).isNotEmpty();
      Row old = rows.remove();
      if (after != null) {
        add(
            Row.of(
                IntStream.range(0, after.size())
                    .mapToObj(i -> (after.get(i) == Unchanged.VALUE ? old : after).get(i))
                    .toArray()));
      }
    }
  }

  private void add(Row row) {
    Deque<Row> rows = rowsLike(row);
    assertThat(table.key().isEmpty() || rows.isEmpty())
        .as("that the key of %s is new", row)
        .isTrue();
    rows.add(row);
  }

  private Deque<Row> rowsLike(Row row) {
    return byKey.computeIfAbsent(
        table.key().isEmpty() ? row : row.select(table.key()), unused -> new ArrayDeque<>());
  }
}
