package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.Keys;
import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.sql.order.KeyEncoder;
import io.freshet.sql.plan.SortKey;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * MODE. A change moves its value within a ranking by frequency, so the result is one seek.
 *
 * <pre>
 * prefix, 0, value          ->  its {@link Spellings}
 * prefix, 1, -count, value  ->  the spelling that is shown
 * </pre>
 */
final class Mode extends IndexedAccumulator {
  private static final byte[] COUNTS = {0};
  private static final byte[] RANKING = {1};

  private final KeyEncoder order;
  private final Store store;

  private Mode(List<Integer> columns, KeyEncoder order, Store store) {
    super(columns);
    this.order = order;
    this.store = store;
  }

  static Factory factory(SortKey key, Type type, byte[] prefix) {
    KeyEncoder order =
        KeyEncoder.ordering(List.of(type), List.of(new SortKey(0, key.descending(), false)));
    return (in, store) -> new Mode(List.of(key.column()), order, new PrefixedStore(store, prefix));
  }

  @Override
  void index(List<WeightedRow> changes) {
    for (WeightedRow change : changes) {
      byte[] value = order.encode(change.row());
      byte[] key = Keys.concat(COUNTS, value);
      Spellings spellings = new Spellings(new StateReader(store.get(key)));
      if (spellings.count() > 0) {
        store.delete(rank(spellings, value));
      }
      spellings.add(change.row(), change.weight());
      spellings.save(store, key);
      Row shown = spellings.shown();
      if (shown != null) {
        store.put(rank(spellings, value), RowCodec.encode(shown));
      }
    }
  }

  private static byte[] rank(Spellings spellings, byte[] value) {
    return Keys.concat(Keys.concat(RANKING, Keys.ofLong(-spellings.count())), value);
  }

  @Override
  public @Nullable Object result() {
    List<Row> first = new ArrayList<>(1);
    store.scan(RANKING, Keys.endOfPrefix(RANKING), (key, row) -> !first.add(RowCodec.decode(row)));
    return first.isEmpty() ? null : first.get(0).get(0);
  }

  @Override
  public void write(StateWriter out) {}
}
