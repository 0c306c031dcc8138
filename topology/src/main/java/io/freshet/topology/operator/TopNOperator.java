package io.freshet.topology.operator;

import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.operator.state.Bag;
import io.freshet.topology.operator.state.Batches;
import io.freshet.topology.operator.state.Edge;
import io.freshet.topology.operator.state.Grouping;
import io.freshet.topology.operator.state.RowOrder;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * OFFSET and LIMIT in each partition. The output is what lies between two {@link Edge edges} in the
 * partition's sorted rows:
 *
 * <pre>
 * delta out = (delta in between the edges) + (rows that the edges pass to get back to their counts)
 * </pre>
 *
 * <pre>
 * partition, 0              ->  count of rows, the edges
 * partition, 1, order, row  a {@link Bag}
 * </pre>
 *
 * So a change beyond the last edge costs no scan (one seek WITH TIES), and another costs the rows
 * that enter and leave. A cursor says that the first row of the remainder is done but for moving
 * its partition's edges.
 */
final class TopNOperator implements Operator {
  private static final byte[] OWN_VALUE = {0};
  private static final byte[] ROWS = {1};
  private static final byte[] MOVING = {1};

  private final Grouping partitions;
  private final RowOrder order;
  private final long offset;
  private final long end;
  private final boolean withTies;

  TopNOperator(Plan.TopN node) {
    List<Type> types = node.types();
    this.partitions = new Grouping(types, node.partition());
    this.order = new RowOrder(types, node.order());
    this.offset = node.offset();
    this.end = offset + Math.min(node.limit(), Long.MAX_VALUE - offset);
    this.withTies = node.withTies();
  }

  @Override
  public Routing routing(int input) {
    return partitions.routing();
  }

  @Override
  public @Nullable Remainder apply(
      int input, List<WeightedRow> batch, byte @Nullable [] cursor, OperatorContext context) {
    if (offset == end) {
      return null;
    }
    List<Grouping.Changes> groups = partitions.split(cursor == null ? Batches.net(batch) : batch);
    for (int i = 0; i < groups.size(); i++) {
      List<WeightedRow> rows = groups.get(i).rows();
      Partition partition = new Partition(groups.get(i).key().array(), context);
      if (i > 0 || cursor == null) {
        partition.add(rows.get(0));
      }
      int done = 1;
      while (done < rows.size() && context.hasFuel()) {
        partition.add(rows.get(done++));
      }
      boolean settled = partition.moveEdges();
      partition.save();
      if (!settled || !context.hasFuel()) {
        return Batches.remainder(
            rows.subList(settled ? done : done - 1, rows.size()),
            groups.subList(i + 1, groups.size()),
            settled ? null : MOVING);
      }
    }
    return null;
  }

  private final class Partition {
    private final OperatorContext context;
    private final Store store;
    private final Bag rows;
    private long count;
    private final Edge first;
    private final Edge last;

    /** Where the output ends: past the peers of the last row, or at the last edge itself. */
    private final Edge shown;

    Partition(byte[] key, OperatorContext context) {
      this.context = context;
      this.store = new PrefixedStore(context.store(), key);
      this.rows = new Bag(store, ROWS);
      StateReader in = new StateReader(store.get(OWN_VALUE));
      this.count = in.readLong();
      this.first = new Edge(rows, in, offset == 0 ? rows.start() : rows.end());
      this.last = new Edge(rows, in, rows.end());
      this.shown = withTies ? new Edge(rows, in, rows.end()) : last;
    }

    void add(WeightedRow change) {
      Bag.Entry before = rows.add(order.key(change.row()), change.row(), change.weight());
      count = Math.addExact(count, change.weight());
      if (withTies) {
        last.changed(before, change.weight());
      }
      long gain = shown.changed(before, change.weight()) - first.changed(before, change.weight());
      if (gain != 0) {
        context.emit(change.row(), gain);
      }
    }

    /**
     * Returns false if the fuel ran out first. The output's end moves first if it goes forward and
     * last if it goes back, so the edges never cross and no weight falls below zero.
     */
    boolean moveEdges() {
      ObjLongConsumer<Bag.Entry> entering = (entry, weight) -> context.emit(entry.row(), weight);
      if (!withTies) {
        return last.count() > end
            ? moveFirst() && move(last, end, entering)
            : move(last, end, entering) && moveFirst();
      }
      if (!move(last, end, (entry, weight) -> {})) {
        return false;
      }
      byte[] bound = count < end ? rows.end() : rows.endOf(order.peers(last.last().row()));
      return shown.isBefore(bound)
          ? shown.moveTo(bound, entering, context) && moveFirst()
          : moveFirst() && shown.moveTo(bound, entering, context);
    }

    private boolean moveFirst() {
      return move(first, offset, (entry, weight) -> context.emit(entry.row(), -weight));
    }

    /** An edge that is short of rows waits past them all, where new rows fall before it. */
    private boolean move(Edge edge, long target, ObjLongConsumer<Bag.Entry> passed) {
      return count < target
          ? edge.moveTo(rows.end(), passed, context)
          : edge.moveTo(target, passed, context);
    }

    void save() {
      if (count == 0) {
        store.delete(OWN_VALUE);
        return;
      }
      StateWriter out = new StateWriter().writeLong(count);
      first.write(out);
      last.write(out);
      if (withTies) {
        shown.write(out);
      }
      store.put(OWN_VALUE, out.toBytes());
    }
  }
}
