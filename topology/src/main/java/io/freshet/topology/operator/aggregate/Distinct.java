package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.topology.operator.state.Grouping;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * DISTINCT inside an aggregate: counts each value's rows, and passes on one for as long as there
 * are any.
 *
 * <pre>
 * prefix, value  ->  its {@link Spellings}
 * </pre>
 */
final class Distinct extends IndexedAccumulator {
  private final Layout layout;
  private final Store store;
  private final Accumulator inner;

  private record Layout(List<Integer> columns, int width, Grouping values) {}

  private Distinct(Layout layout, Store store, Accumulator inner) {
    super(layout.columns());
    this.layout = layout;
    this.store = store;
    this.inner = inner;
  }

  /**
   * @param columns those that the inner aggregate reads
   */
  static Factory factory(List<Type> types, List<Integer> columns, Factory inner, byte[] prefix) {
    Grouping values =
        new Grouping(
            columns.stream().map(types::get).toList(),
            IntStream.range(0, columns.size()).boxed().toList());
    Layout layout = new Layout(columns, types.size(), values);
    return (in, store) ->
        new Distinct(layout, new PrefixedStore(store, prefix), inner.open(in, store));
  }

  @Override
  void index(List<WeightedRow> changes) {
    for (Grouping.Changes value : layout.values().split(changes)) {
      Spellings spellings = new Spellings(new StateReader(store.get(value.key().array())));
      pass(spellings.shown(), -1);
      value.rows().forEach(change -> spellings.add(change.row(), change.weight()));
      pass(spellings.shown(), 1);
      spellings.save(store, value.key().array());
    }
    inner.flush();
  }

  private void pass(@Nullable Row value, long weight) {
    if (value != null) {
      @Nullable Object[] row = new Object[layout.width()];
      for (int i = 0; i < value.size(); i++) {
        row[layout.columns().get(i)] = value.get(i);
      }
      inner.add(Row.of(row), weight);
    }
  }

  @Override
  public @Nullable Object result() {
    return inner.result();
  }

  @Override
  public void write(StateWriter out) {
    inner.write(out);
  }
}
