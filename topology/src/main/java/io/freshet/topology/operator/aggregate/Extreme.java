package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Type;
import io.freshet.sql.order.KeyEncoder;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.SortKey;
import io.freshet.topology.operator.state.Bag;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * MIN and MAX. The values are in a {@link Bag} with the extreme first, and the group's own value
 * has a copy of it. Only its deletion costs a seek.
 */
final class Extreme extends IndexedAccumulator {
  private final KeyEncoder order;
  private final Bag values;
  private long count;
  private @Nullable Row extreme;

  private Extreme(List<Integer> columns, KeyEncoder order, Bag values, StateReader in) {
    super(columns);
    this.order = order;
    this.values = values;
    this.count = in.readLong();
    this.extreme = count == 0 ? null : in.readRow();
  }

  static Factory factory(AggregateCall call, Type type, byte[] prefix) {
    SortKey key = new SortKey(0, call.kind() == AggregateCall.Kind.MAX, false);
    KeyEncoder order = KeyEncoder.ordering(List.of(type), List.of(key));
    return (in, store) -> new Extreme(call.arguments(), order, new Bag(store, prefix), in);
  }

  @Override
  void index(List<WeightedRow> changes) {
    byte[] least = extreme == null ? values.end() : values.key(order.encode(extreme), extreme);
    for (WeightedRow change : changes) {
      Bag.Entry before = values.add(order.encode(change.row()), change.row(), change.weight());
      count += change.weight();
      if (Arrays.compareUnsigned(before.key(), least) <= 0) {
        least = before.key();
        extreme = before.weight() + change.weight() == 0 ? null : change.row();
      }
    }
    if (extreme == null && count > 0) {
      extreme = values.firstFrom(least).row();
    }
  }

  @Override
  public @Nullable Object result() {
    return extreme == null ? null : extreme.get(0);
  }

  @Override
  public void write(StateWriter out) {
    out.writeLong(count);
    if (extreme != null) {
      out.writeRow(extreme);
    }
  }
}
