package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Bytes;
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
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
 * Sums and counts thus cost one get and one put for each group between two saves. Output is held
 * back to the end of the epoch if a result is dear, or if there are no keys: much may hang on that
 * one row.
 */
public final class AggregateOperator implements Operator {
  private final List<Integer> keys;
  private final Grouping grouping;
  private final Groups groups;

  /** Whether a group's state is all in its own value, so that it can stay open between calls. */
  private final boolean staysOpen;

  private Map<Bytes, Groups.Group> open = new LinkedHashMap<>();

  /** The same groups by their keys as rows spell them, which saves encoding a key for each row. */
  private Map<@Nullable Object, Groups.Group> bySpelling = new HashMap<>();

  private long heldBytes;

  public AggregateOperator(Plan.Aggregate node, ExpressionCompiler compiler) {
    this.keys = node.keys();
    this.grouping = new Grouping(node.input().types(), keys);
    this.groups = new Groups(node, compiler);
    this.staysOpen = node.calls().stream().allMatch(Aggregation::isSelfContained);
  }

  @Override
  public Routing routing(int input) {
    return grouping.routing();
  }

  @Override
  public boolean sumsItsInput() {
    return staysOpen;
  }

  @Override
  public @Nullable Remainder apply(
      int input, List<WeightedRow> batch, byte @Nullable [] cursor, OperatorContext context) {
    return staysOpen ? addToOpenGroups(batch, context) : applyByGroup(batch, context);
  }

  @Override
  public long heldBytes() {
    return heldBytes;
  }

  @Override
  public void save(OperatorContext context) {
    if (!open.isEmpty()) {
      Collection<Groups.Group> closing = open.values();
      open = new LinkedHashMap<>();
      bySpelling = new HashMap<>();
      heldBytes = 0;
      closing.forEach(group -> group.close(context));
    }
  }

  @Override
  public boolean endEpoch(OperatorContext context) {
    save(context);
    if (keys.isEmpty()) {
      return !context.isFirstPartition() || groups.release(grouping.key(Row.EMPTY), context);
    }
    return !groups.holdsBack() || Agenda.drain(context, key -> groups.release(key, context));
  }

  private @Nullable Remainder addToOpenGroups(List<WeightedRow> batch, OperatorContext context) {
    int onlyKey = keys.size() == 1 ? keys.get(0) : -1;
    for (int i = 0; i < batch.size(); i++) {
      WeightedRow change = batch.get(i);
      Object spelling = onlyKey >= 0 ? change.row().get(onlyKey) : change.row().select(keys);
      Groups.Group group = bySpelling.get(spelling);
      if (group == null) {
        if (i > 0 && !context.hasFuel()) {
          return new Remainder(new ArrayList<>(batch.subList(i, batch.size())), null);
        }
        group =
            open.computeIfAbsent(
                new Bytes(grouping.key(change.row())),
                key -> groups.open(context.store(), key.array(), change.row()));
        bySpelling.put(spelling, group);
        heldBytes += group.footprint();
      }
      group.add(change);
    }
    return null;
  }

  private @Nullable Remainder applyByGroup(List<WeightedRow> batch, OperatorContext context) {
    List<Grouping.Changes> touched = grouping.split(batch);
    List<byte[]> newlyHeld = new ArrayList<>();
    int done = 0;
    while (done < touched.size() && (done == 0 || context.hasFuel())) {
      Grouping.Changes changes = touched.get(done++);
      Groups.Group group =
          groups.open(context.store(), changes.key().array(), changes.rows().get(0).row());
      changes.rows().forEach(group::add);
      if (group.close(context) && !keys.isEmpty()) {
        newlyHeld.add(group.key());
      }
    }
    Agenda.add(context.store(), newlyHeld);
    return Batches.remainder(List.of(), touched.subList(done, touched.size()), null);
  }
}
