package io.freshet.topology.operator.window;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.operator.Operator;
import io.freshet.topology.operator.OperatorContext;
import io.freshet.topology.operator.Remainder;
import io.freshet.topology.operator.Routing;
import io.freshet.topology.operator.aggregate.Aggregation;
import io.freshet.topology.operator.state.Agenda;
import io.freshet.topology.operator.state.Batches;
import io.freshet.topology.operator.state.Grouping;
import io.freshet.topology.operator.state.Outcome;
import io.freshet.topology.operator.state.Pace;
import io.freshet.topology.operator.state.RowOrder;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Window functions. Each row is stored with the values w that were last emitted for it, and
 *
 * <pre>
 * delta out = -(r, w) for each deleted row                            as rows change
 * delta out = (r, w') - (r, w) for each row that a change can reach   as the epoch ends
 * </pre>
 *
 * where a {@link Sweep} finds those rows and their new values.
 *
 * <pre>
 * 0 ...                          the {@link Agenda} of partitions that have changed
 * partition, 0                   ->  count of rows, totals, the sweep that is under way
 * partition, 1 ...               the values of a MIN or MAX of the whole partition
 * partition, 2, order, row, copy ->  the row, the sweep's checkpoint, the {@link Outcome} emitted
 * partition, 4, a key as above   a {@link DirtyKeys dirty key}
 * partition, 5 ...               the index of a {@link SuffixExtreme}
 * </pre>
 */
public final class WindowOperator implements Operator {
  private static final byte[] OWN_VALUE = {0};

  private final List<Type> types;
  private final Grouping partitions;
  private final RowOrder order;
  private final WindowFunctions functions;

  public WindowOperator(Plan.Window node, ExpressionCompiler compiler) {
    this.types = node.input().types();
    this.partitions = new Grouping(types, node.partition());
    this.order = new RowOrder(types, node.order());
    this.functions = new WindowFunctions(node, compiler);
  }

  @Override
  public Routing routing(int input) {
    return partitions.routing();
  }

  @Override
  public @Nullable Remainder apply(
      int input, List<WeightedRow> batch, byte @Nullable [] cursor, OperatorContext context) {
    List<Grouping.Changes> groups = partitions.split(Batches.net(batch));
    List<byte[]> newlyChanged = new ArrayList<>();
    Deque<WeightedRow> left = new ArrayDeque<>();
    int done = 0;
    while (done < groups.size() && left.isEmpty() && (done == 0 || context.hasFuel())) {
      Grouping.Changes changes = groups.get(done++);
      Partition partition = new Partition(changes.key().array(), context);
      if (!partition.changed) {
        newlyChanged.add(changes.key().array());
      }
      left.addAll(changes.rows());
      do {
        WeightedRow change = left.removeFirst();
        long rest = change.weight() - partition.add(change);
        if (rest != 0) {
          left.addFirst(new WeightedRow(change.row(), rest));
        }
      } while (!left.isEmpty() && context.hasFuel());
      partition.save();
    }
    Agenda.add(context.store(), newlyChanged);
    return Batches.remainder(List.copyOf(left), groups.subList(done, groups.size()), null);
  }

  @Override
  public boolean endEpoch(OperatorContext context) {
    Pace pace = new Pace(context);
    return Agenda.drain(context, key -> new Partition(key, context).sweep(pace));
  }

  /** A partition's own value, read for a change. */
  final class Partition {
    final SortedRows rows;
    final DirtyKeys dirtyKeys;

    /** The totals as of the latest sweep. */
    Outcome sweptTotals;

    private final OperatorContext context;
    private final Store store;
    private final Aggregation.State totals;
    private long count;
    private boolean changed;

    /** Whether it has had a sweep. The first passes all rows, so it needs no dirty keys. */
    private boolean swept;

    /** The first row's, and whether any other's have differed, which leaves no bound on reach. */
    private Row distances;

    private boolean uneven;
    private byte @Nullable [] sweep;

    private Partition(byte[] key, OperatorContext context) {
      this.context = context;
      this.store = new PrefixedStore(context.store(), key);
      this.rows = new SortedRows(store, order);
      this.dirtyKeys = new DirtyKeys(store);
      StateReader in = new StateReader(store.get(OWN_VALUE));
      this.count = in.readLong();
      this.changed = in.readBoolean();
      this.swept = in.readBoolean();
      this.distances = in.readRow();
      this.uneven = in.readBoolean();
      this.sweptTotals = Outcome.read(in);
      this.totals = functions.totals().open(in, store);
      this.sweep = in.readBoolean() ? in.readBytes() : null;
    }

    /** Stores as many copies of a change as the fuel allows, and returns their weight. */
    private long add(WeightedRow change) {
      Row row = change.row();
      if (!swept && !changed) {
        distances = functions.distances(row);
      }
      uneven |= !distances.equals(functions.distances(row));
      changed = true;
      byte[] stem = rows.stem(row);
      long copies = rows.copies(stem);
      long done = 0;
      do {
        byte[] key = SortedRows.key(stem, change.weight() > 0 ? copies + done : copies + done - 1);
        if (change.weight() > 0) {
          rows.insert(key, row);
        } else {
          Outcome emitted = rows.remove(key);
          if (emitted != null) {
            emitted.emit(row, types, -1, context);
          }
        }
        functions.index(store, key, row, change.weight() > 0);
        if (swept) {
          dirtyKeys.add(key);
        }
        done += Long.signum(change.weight());
      } while (done != change.weight() && context.hasFuel());
      count += done;
      totals.add(row, done);
      return done;
    }

    private boolean sweep(Pace pace) {
      Outcome now = Outcome.of(totals::results);
      boolean whole = !swept || uneven || !now.equals(sweptTotals);
      sweptTotals = now;
      Sweep running = new Sweep(functions, types, this, sweep, whole, context);
      changed = !running.run(pace);
      sweep = changed ? running.toBytes() : null;
      swept = true;
      save();
      return !changed;
    }

    private void save() {
      totals.flush();
      if (count == 0 && !changed) {
        store.delete(OWN_VALUE);
        return;
      }
      StateWriter out = new StateWriter().writeLong(count).writeBoolean(changed);
      out.writeBoolean(swept).writeRow(distances).writeBoolean(uneven);
      sweptTotals.write(out);
      totals.write(out);
      out.writeBoolean(sweep != null);
      if (sweep != null) {
        out.writeBytes(sweep);
      }
      store.put(OWN_VALUE, out.toBytes());
    }
  }
}
