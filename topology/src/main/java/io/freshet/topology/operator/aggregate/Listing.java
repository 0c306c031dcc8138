package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.SortKey;
import io.freshet.topology.operator.state.Bag;
import io.freshet.topology.operator.state.RowOrder;
import io.freshet.topology.operator.state.StateWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The string, array and JSON aggregates. Their rows are in a {@link Bag}, in order, and are all
 * read for the result, which is as large as they are.
 */
final class Listing extends IndexedAccumulator {
  private final Layout layout;
  private final Bag rows;

  private record Layout(List<Integer> columns, RowOrder order, Supplier<Collector> collector) {}

  private Listing(Layout layout, Bag rows) {
    super(layout.columns());
    this.layout = layout;
    this.rows = rows;
  }

  /**
   * @param columns those to store: at least the call's arguments and its order
   */
  static Factory factory(
      AggregateCall call,
      List<Type> types,
      List<Integer> columns,
      ExpressionCompiler compiler,
      byte[] prefix) {
    List<SortKey> order = new ArrayList<>();
    for (SortKey key : call.order()) {
      order.add(new SortKey(columns.indexOf(key.column()), key.descending(), key.nullsFirst()));
    }
    List<Integer> arguments = call.arguments().stream().map(columns::indexOf).toList();
    if (call.distinct()) {
      // The source finds duplicates by sorting, and users rely on the order that this leaves.
      arguments.forEach(argument -> order.add(new SortKey(argument, false, false)));
    }
    List<Type> stored = columns.stream().map(types::get).toList();
    Layout layout =
        new Layout(
            columns,
            new RowOrder(stored, order),
            () -> new Collector(call.kind(), arguments, stored, compiler));
    return (in, store) -> new Listing(layout, new Bag(store, prefix));
  }

  @Override
  void index(List<WeightedRow> changes) {
    for (WeightedRow change : changes) {
      rows.add(layout.order().key(change.row()), change.row(), change.weight());
    }
  }

  @Override
  public @Nullable Object result() {
    Collector collector = layout.collector().get();
    rows.scan(rows.start(), rows.end(), entry -> collector.add(entry.row(), entry.weight()));
    return collector.result();
  }

  @Override
  public void write(StateWriter out) {}
}
