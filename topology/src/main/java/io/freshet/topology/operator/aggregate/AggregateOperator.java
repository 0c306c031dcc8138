package io.freshet.topology.operator.aggregate;

import static java.util.Objects.requireNonNull;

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
import io.freshet.topology.operator.state.Agenda;
import io.freshet.topology.operator.state.Batches;
import io.freshet.topology.operator.state.Grouping;
import io.freshet.topology.operator.state.Outcome;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY. For each group g that a change touches,
 *
 * <pre>
 * delta out = (g, f(rows of g + delta in)) - (g, f(rows of g))
 * </pre>
 *
 * where f is computed from state that the change updates, and a group without rows has no output.
 *
 * <pre>
 * 0 ...         the {@link Agenda} of groups whose output is held back
 * group         ->  count of rows, whether held back, {@link Spellings}, each {@link Accumulator}
 * group, 0      ->  the key and {@link Outcome} last emitted, if output is ever held back
 * group, 1 ...  the rows of those aggregates that need them
 * </pre>
 *
 * Sums and counts thus cost one get and one put for each group in a batch. Output is held back to
 * the end of the epoch if a result is dear, or if there are no keys: much may hang on that one row.
 */
public final class AggregateOperator implements Operator {
  private static final byte[] OWN_VALUE = {};
  private static final byte[] EMITTED = {0};

  private final List<Integer> keys;
  private final List<Type> keyTypes;
  private final Grouping grouping;
  private final Aggregation aggregation;
  private final boolean holdsBack;
  private final boolean storesKeys;

  public AggregateOperator(Plan.Aggregate node, ExpressionCompiler compiler) {
    List<Type> types = node.input().types();
    this.keys = node.keys();
    this.keyTypes = keys.stream().map(types::get).toList();
    this.grouping = new Grouping(types, keys);
    this.aggregation = new Aggregation(types, node.calls(), compiler);
    this.holdsBack = keys.isEmpty() || node.calls().stream().anyMatch(Aggregation::isDear);
    this.storesKeys = !keys.isEmpty() && (holdsBack || keyTypes.stream().anyMatch(Spellings::vary));
  }

  @Override
  public Routing routing(int input) {
    return grouping.routing();
  }

  @Override
  public @Nullable Remainder apply(
      int input, List<WeightedRow> batch, byte @Nullable [] cursor, OperatorContext context) {
    List<Grouping.Changes> groups = grouping.split(batch);
    List<byte[]> newlyHeld = new ArrayList<>();
    int done = 0;
    while (done < groups.size() && (done == 0 || context.hasFuel())) {
      Grouping.Changes changes = groups.get(done++);
      Group group = new Group(context.store(), changes.key().array());
      if (holdsBack) {
        if (!group.held && !keys.isEmpty()) {
          newlyHeld.add(group.key);
        }
        group.held = true;
        group.add(changes.rows());
      } else {
        Row key = changes.rows().get(0).row().select(keys);
        Output before = group.output(key);
        group.add(changes.rows());
        replace(before, group.output(key), context);
      }
      group.save();
    }
    Agenda.add(context.store(), newlyHeld);
    return Batches.remainder(List.of(), groups.subList(done, groups.size()), null);
  }

  @Override
  public boolean endEpoch(OperatorContext context) {
    if (!keys.isEmpty()) {
      return !holdsBack
          || Agenda.drain(context, key -> release(new Group(context.store(), key), context));
    }
    if (!context.isFirstPartition()) {
      return true;
    }
    Group only = new Group(context.store(), grouping.key(Row.EMPTY));
    return (only.stored != null && !only.held) || release(only, context);
  }

  /** Emits a group's change since its last output, and returns false if the fuel ran out first. */
  private boolean release(Group group, OperatorContext context) {
    if (group.state.settle(context)) {
      byte[] emitted = group.store.get(EMITTED);
      Output before = emitted == null ? null : Output.read(new StateReader(emitted));
      Output after = group.output(Row.EMPTY);
      if (replace(before, after, context)) {
        if (after == null) {
          group.store.delete(EMITTED);
        } else {
          group.store.put(EMITTED, after.toBytes());
        }
      }
      group.held = false;
    }
    group.save();
    return !group.held;
  }

  /** Returns whether the outputs differ. */
  private boolean replace(
      @Nullable Output before, @Nullable Output after, OperatorContext context) {
    if (Objects.equals(before, after)) {
      return false;
    }
    if (before != null) {
      before.outcome().emit(before.key(), keyTypes, -1, context);
    }
    if (after != null) {
      after.outcome().emit(after.key(), keyTypes, 1, context);
    }
    return true;
  }

  private record Output(Row key, Outcome outcome) {
    static Output read(StateReader in) {
      return new Output(in.readRow(), Outcome.read(in));
    }

    byte[] toBytes() {
      StateWriter out = new StateWriter().writeRow(key);
      outcome.write(out);
      return out.toBytes();
    }
  }

  /** A group's own value, read for a change. */
  private final class Group {
    private final byte[] key;
    private final Store store;
    private final byte @Nullable [] stored;
    private final @Nullable Spellings spellings;
    private final Aggregation.State state;
    private long count;
    private boolean held;

    Group(Store whole, byte[] key) {
      this.key = key;
      this.store = new PrefixedStore(whole, key);
      this.stored = store.get(OWN_VALUE);
      StateReader in = new StateReader(stored);
      this.count = in.readLong();
      this.held = in.readBoolean();
      this.spellings = storesKeys ? new Spellings(in) : null;
      this.state = aggregation.open(in, store);
    }

    void add(List<WeightedRow> changes) {
      for (WeightedRow change : changes) {
        count = Math.addExact(count, change.weight());
        state.add(change.row(), change.weight());
        if (spellings != null) {
          spellings.add(change.row().select(keys), change.weight());
        }
      }
      state.flush();
    }

    /**
     * @param onlySpelling the group's key, if that is not stored
     */
    @Nullable Output output(Row onlySpelling) {
      if (!exists()) {
        return null;
      }
      Row shown = spellings == null ? onlySpelling : requireNonNull(spellings.shown());
      return new Output(shown, Outcome.of(state::results));
    }

    void save() {
      if (exists() || held) {
        StateWriter out = new StateWriter().writeLong(count).writeBoolean(held);
        if (spellings != null) {
          spellings.write(out);
        }
        state.write(out);
        byte[] value = out.toBytes();
        if (!Arrays.equals(value, stored)) {
          store.put(OWN_VALUE, value);
        }
      } else if (stored != null) {
        store.delete(OWN_VALUE);
      }
    }

    private boolean exists() {
      return count > 0 || keys.isEmpty();
    }
  }
}
