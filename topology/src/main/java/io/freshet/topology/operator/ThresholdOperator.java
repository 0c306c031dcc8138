package io.freshet.topology.operator;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import io.freshet.sql.order.KeyEncoder;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.SortKey;
import io.freshet.topology.operator.state.Bag;
import io.freshet.topology.operator.state.Batches;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares each row with a bound b, such as the time. With c(r, b) for a row and its comparison,
 *
 * <pre>
 * delta out = c(delta rows, b)                            as rows change
 * delta out = c(r, b') - c(r, b) for r between b and b'   as an epoch ends with the bound b'
 * </pre>
 *
 * <pre>
 * 0              ->  the bound in force, how far its replacement has come, the bound's input
 * 1, value, row  a {@link Bag} in the order of the compared column, without its NULLs
 * </pre>
 *
 * An epoch in which the bound stays costs one get; one in which it passes no row, an empty scan.
 */
final class ThresholdOperator implements Operator {
  private static final byte[] BOUND = {0};
  private static final byte[] ROWS = {1};

  /** The key of a NULL or absent bound. */
  private static final byte[] NONE = {};

  private static final Row UNKNOWN = Row.of(new Object[1]);

  private final List<Integer> column;
  private final KeyEncoder order;

  ThresholdOperator(Plan.Threshold node) {
    this.column = List.of(node.column());
    this.order =
        KeyEncoder.ordering(
            List.of(node.input().types().get(node.column())),
            List.of(new SortKey(0, false, false)));
  }

  @Override
  public Routing routing(int input) {
    return input == 0 ? new Routing.ByKey(RowCodec::encode) : new Routing.Everywhere();
  }

  @Override
  public @Nullable Remainder apply(
      int input, List<WeightedRow> batch, byte @Nullable [] cursor, OperatorContext context) {
    Bound bound = new Bound(context.store());
    if (input == 1) {
      bound.input.addAll(batch);
      bound.save();
      return null;
    }
    Bag bag = new Bag(context.store(), ROWS);
    List<WeightedRow> rows = Batches.net(batch);
    int done = 0;
    while (done < rows.size() && (done == 0 || context.hasFuel())) {
      WeightedRow change = rows.get(done++);
      byte[] value = key(change.row().select(column));
      if (value.length > 0) {
        bag.add(value, change.row(), change.weight());
      }
      context.emit(change.row().concat(compare(value, bound.inForce)), change.weight());
    }
    return Batches.remainder(rows.subList(done, rows.size()), List.of(), null);
  }

  @Override
  public boolean endEpoch(OperatorContext context) {
    Bound bound = new Bound(context.store());
    byte[] old = bound.inForce;
    byte[] next = bound.input.isEmpty() ? NONE : key(bound.input.toList().get(0).row());
    if (Arrays.equals(old, next)) {
      return true;
    }
    Bag bag = new Bag(context.store(), ROWS);
    boolean all = old.length == 0 || next.length == 0;
    boolean rising = Arrays.compareUnsigned(old, next) < 0;
    byte[] from = all ? bag.start() : bag.startOf(rising ? old : next);
    byte[] to = all ? bag.end() : bag.endOf(rising ? next : old);
    if (bound.resumeAt.length > 0) {
      from = bound.resumeAt;
      bound.resumeAt = NONE;
    }
    bag.scan(
        from,
        to,
        entry -> {
          Row row = entry.row();
          byte[] value = key(row.select(column));
          context.emit(row.concat(compare(value, old)), -entry.weight());
          context.emit(row.concat(compare(value, next)), entry.weight());
          if (!context.hasFuel()) {
            bound.resumeAt = Keys.after(entry.key());
          }
          return bound.resumeAt.length == 0;
        });
    boolean done = bound.resumeAt.length == 0;
    if (done) {
      bound.inForce = next;
    }
    bound.save();
    return done;
  }

  private byte[] key(Row value) {
    return value.get(0) == null ? NONE : order.encode(value);
  }

  private static Row compare(byte[] value, byte[] bound) {
    return value.length == 0 || bound.length == 0
        ? UNKNOWN
        : Row.of((long) Integer.signum(Arrays.compareUnsigned(value, bound)));
  }

  private static final class Bound {
    private final Store store;
    private byte[] inForce;
    private byte[] resumeAt;

    /** Within an epoch it may hold the new row beside the old one. */
    private final RowSum input = new RowSum();

    Bound(Store store) {
      this.store = store;
      StateReader in = new StateReader(store.get(BOUND));
      inForce = in.readBytes();
      resumeAt = in.readBytes();
      for (int left = in.readInt(); left > 0; left--) {
        input.add(in.readRow(), in.readLong());
      }
    }

    void save() {
      StateWriter out = new StateWriter().writeBytes(inForce).writeBytes(resumeAt);
      out.writeLong(input.size());
      input.toList().forEach(row -> out.writeRow(row.row()).writeLong(row.weight()));
      store.put(BOUND, out.toBytes());
    }
  }
}
