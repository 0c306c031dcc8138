package io.freshet.topology.operator.aggregate;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.Keys;
import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.operator.OperatorContext;
import io.freshet.topology.operator.state.Outcome;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How the groups of one GROUP BY are stored, and what they add to its output. */
final class Groups {
  private static final byte[] EMITTED = {0};

  private final List<Integer> keys;
  private final List<Type> keyTypes;
  private final Aggregation aggregation;
  private final boolean holdsBack;
  private final boolean storesKeys;

  Groups(Plan.Aggregate node, ExpressionCompiler compiler) {
    List<Type> types = node.input().types();
    this.keys = node.keys();
    this.keyTypes = keys.stream().map(types::get).toList();
    this.aggregation = new Aggregation(types, node.calls(), compiler);
    this.holdsBack = keys.isEmpty() || node.calls().stream().anyMatch(Aggregation::isDear);
    this.storesKeys = !keys.isEmpty() && (holdsBack || keyTypes.stream().anyMatch(Spellings::vary));
  }

  /** Whether output waits for the end of the epoch. */
  boolean holdsBack() {
    return holdsBack;
  }

  /**
   * Reads a group, for changes that end with {@link Group#close}.
   *
   * @param member one of its rows, old or new
   */
  Group open(Store store, byte[] key, Row member) {
    Group group = new Group(store, key);
    if (!holdsBack) {
      group.spelling = member.select(keys);
      group.before = group.output();
    }
    return group;
  }

  /** Emits a held-back group's change since its last output; false if the fuel ran out first. */
  boolean release(byte[] key, OperatorContext context) {
    Store store = context.store();
    Group group = new Group(store, key);
    if (group.stored != null && !group.held) {
      return true;
    }
    if (group.state.settle(context)) {
      byte[] place = Keys.concat(key, EMITTED);
      byte[] emitted = store.get(place);
      Output after = group.output();
      if (replace(emitted == null ? null : Output.read(new StateReader(emitted)), after, context)) {
        if (after == null) {
          store.delete(place);
        } else {
          store.put(place, after.toBytes());
        }
      }
      group.held = false;
    }
    group.save(store);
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
  final class Group {
    private final byte[] key;
    private final byte @Nullable [] stored;
    private final @Nullable Spellings spellings;
    private final Aggregation.State state;
    private long count;
    private boolean held;

    /** The group's key, if that is not stored. */
    private Row spelling = Row.EMPTY;

    private @Nullable Output before;

    private Group(Store store, byte[] key) {
      this.key = key;
      this.stored = store.get(key);
      StateReader in = new StateReader(stored);
      this.count = in.readLong();
      this.held = in.readBoolean();
      this.spellings = storesKeys ? new Spellings(in) : null;
      this.state = aggregation.open(in, new PrefixedStore(store, key));
    }

    byte[] key() {
      return key;
    }

    /** About how much heap it takes. */
    long footprint() {
      return 300
          + 200L * aggregation.size()
          + spelling.footprint()
          + (stored == null ? 0 : 3L * stored.length);
    }

    void add(WeightedRow change) {
      count = Math.addExact(count, change.weight());
      state.add(change.row(), change.weight());
      if (spellings != null) {
        spellings.add(change.row().select(keys), change.weight());
      }
    }

    /**
     * Stores the changes and emits their effect. Returns whether that is newly held back instead.
     */
    boolean close(OperatorContext context) {
      state.flush();
      boolean newlyHeld = holdsBack && !held;
      held = holdsBack;
      if (!holdsBack) {
        replace(before, output(), context);
      }
      save(context.store());
      return newlyHeld;
    }

    private @Nullable Output output() {
      if (!exists()) {
        return null;
      }
      Row shown = spellings == null ? spelling : requireNonNull(spellings.shown());
      return new Output(shown, Outcome.of(state::results));
    }

    private void save(Store store) {
      if (exists() || held) {
        StateWriter out = new StateWriter().writeLong(count).writeBoolean(held);
        if (spellings != null) {
          spellings.write(out);
        }
        state.write(out);
        byte[] value = out.toBytes();
        if (!Arrays.equals(value, stored)) {
          store.put(key, value);
        }
      } else if (stored != null) {
        store.delete(key);
      }
    }

    private boolean exists() {
      return count > 0 || keys.isEmpty();
    }
  }
}
