package io.freshet.topology.operator.join;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.function.Functions;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.operator.Operator;
import io.freshet.topology.operator.OperatorContext;
import io.freshet.topology.operator.Remainder;
import io.freshet.topology.operator.Routing;
import io.freshet.topology.operator.state.Bag;
import io.freshet.topology.operator.state.Batches;
import io.freshet.topology.operator.state.Grouping;
import io.freshet.topology.operator.state.Pace;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A join. One side changes at a time, so for a change of A against the stored B
 *
 * <pre>
 * delta out = pairs(delta A, B) + alone(delta A) + flips(B)
 * </pre>
 *
 * where alone is what an outer, semi, anti or mark join makes of a row for having a match or none,
 * and flips is the change of that for the rows of B that got their first match or lost their last.
 *
 * <pre>
 * key, 0, row  the left rows, a {@link Bag}
 * key, 1, row  the right rows, unless only their count matters
 * key, 2       ->  count of left rows
 * key, 3       ->  count of right rows
 * </pre>
 *
 * With a condition, each row of a watched side has its count of matches in its entry. Without one,
 * that is the other side's count for the key, which is kept only then. A row whose NULL key cannot
 * match is not stored.
 *
 * <p>A step takes a few changes of one key through one scan of the other side. The cursor says how
 * far that scan has come, and how many matches each of the changes has found.
 */
public final class JoinOperator implements Operator {
  private static final int CHANGES_IN_A_STEP = 256;

  /** Bounds the entries that wait for a scan to end, so that their counts may be written. */
  private static final int RECOUNTS_IN_A_SCAN = 512;

  /** Weights multiply, and must stay far enough from overflow to be added up. */
  private static final double MOST_COPIES = 1e13;

  private static final String TOO_MANY_COPIES =
      "a join gives more than ten trillion copies of one row; check that it has a condition";

  private final List<Side> sides;
  private final boolean emitsPairs;
  private final @Nullable Evaluator condition;
  private final boolean conditionCanFail;
  private final List<Type> pairTypes;

  public JoinOperator(Plan.Join node, ExpressionCompiler compiler) {
    Expression expression = node.condition();
    this.sides = List.of(new Side(node, true), new Side(node, false));
    this.emitsPairs =
        switch (node.kind()) {
          case INNER, LEFT, FULL -> true;
          case SEMI, ANTI, MARK -> false;
        };
    this.condition = expression == null ? null : compiler.compile(expression);
    this.conditionCanFail = expression != null && Functions.canFail(expression);
    this.pairTypes = node.inputs().stream().flatMap(input -> input.types().stream()).toList();
  }

  @Override
  public Routing routing(int input) {
    return sides.get(input).keys().routing();
  }

  @Override
  public boolean sumsItsInput() {
    return true;
  }

  @Override
  public @Nullable Remainder apply(
      int input, List<WeightedRow> batch, byte @Nullable [] cursor, OperatorContext context) {
    // Insertions come first under each key, so an update never takes the last match away.
    List<Grouping.Changes> groups =
        new ArrayList<>(sides.get(input).keys().split(cursor == null ? Batches.net(batch) : batch));
    groups.sort(Comparator.comparing(Grouping.Changes::key)); // Neighbours share their blocks.
    Pace pace = new Pace(context);
    byte[] resumed = cursor;
    for (int i = 0; i < groups.size(); i++) {
      byte[] key = groups.get(i).key().array();
      List<WeightedRow> rows = groups.get(i).rows();
      while (!rows.isEmpty()) {
        List<WeightedRow> changes = rows.subList(0, Math.min(rows.size(), CHANGES_IN_A_STEP));
        Step step = new Step(input, key, changes, new StateReader(resumed), context);
        resumed = null;
        boolean done = step.run(pace);
        if (done) {
          rows = rows.subList(changes.size(), rows.size());
        }
        if (!done || !pace.allowsMoreAfter(0)) {
          return Batches.remainder(
              rows, groups.subList(i + 1, groups.size()), done ? null : step.cursor());
        }
      }
    }
    return null;
  }

  /** Some changes of one side under one key. The side's state changes only when all are done. */
  private final class Step {
    private final Side own;
    private final Side other;
    private final byte[] key;
    private final List<WeightedRow> changes;
    private final OperatorContext context;
    private final Store store;
    private final long[] matches;

    /** For each change, its row as it was stored; empty if the side's rows are not stored. */
    private List<Bag.Entry> stored = List.of();

    private byte[] resumeAt;
    private boolean scanned;

    Step(
        int input,
        byte[] key,
        List<WeightedRow> changes,
        StateReader cursor,
        OperatorContext context) {
      this.own = sides.get(input);
      this.other = sides.get(1 - input);
      this.key = key;
      this.changes = changes;
      this.context = context;
      this.store = context.store();
      this.resumeAt = cursor.readBytes();
      this.matches = new long[changes.size()];
      Arrays.setAll(matches, i -> cursor.readLong());
    }

    byte[] cursor() {
      StateWriter out = new StateWriter().writeBytes(resumeAt);
      Arrays.stream(matches).forEach(out::writeLong);
      return out.toBytes();
    }

    /** Returns false if the fuel ran out first. */
    boolean run(Pace pace) {
      if (own.neverMatches(changes.get(0).row())) {
        if (own.isWatched()) {
          changes.forEach(change -> own.emit(change.row(), false, change.weight(), context));
        }
        return true;
      }
      if (condition != null || emitsPairs || own.isWatched()) {
        Bag rows = own.rows(store, key);
        // Of distinct rows, one that is deleted was there, and one that is inserted was not.
        boolean known = own.isDistinct() && (condition == null || !own.isWatched());
        stored = new ArrayList<>(changes.size());
        for (WeightedRow change : changes) {
          stored.add(
              known
                  ? rows.known(Bag.UNORDERED, change.row(), change.weight() < 0 ? 1 : 0)
                  : rows.find(Bag.UNORDERED, change.row()));
        }
      }
      return condition == null ? runUnconditional(pace) : runConditional(pace);
    }

    private boolean runUnconditional(Pace pace) {
      long before = other.isWatched() ? count(own) : 0;
      long after = before + changes.stream().mapToLong(WeightedRow::weight).sum();
      boolean flips = other.isWatched() && (before == 0) != (after == 0);
      boolean matched = own.isWatched() && count(other) > 0;
      boolean mayPair = emitsPairs && (matched || !own.isWatched());
      if (mayPair || flips) {
        scan(
            entry -> {
              Row row = entry.row();
              for (int i = 0; emitsPairs && i < changes.size(); i++) {
                emitPair(own.pair(changes.get(i).row(), row), i, entry);
              }
              if (flips) {
                other.flip(row, after > 0, entry.weight(), context);
              }
              return pace.allowsMoreAfter(changes.size());
            });
        if (!scanned) {
          return false;
        }
      }
      if (other.isWatched() && after == 0) {
        store.delete(own.countKey(key));
      } else if (other.isWatched() && after != before) {
        store.put(own.countKey(key), new StateWriter().writeLong(after).toBytes());
      }
      Arrays.fill(matches, matched ? 1 : 0);
      finish();
      return true;
    }

    private boolean runConditional(Pace pace) {
      // Where only the count of matches is wanted, a row that is stored already has it.
      boolean countsOnly = !emitsPairs && own.isWatched() && !conditionCanFail;
      if (countsOnly && stored.stream().allMatch(entry -> entry.weight() > 0)) {
        Arrays.setAll(matches, i -> stored.get(i).matches());
      } else if (!probe(pace)) {
        return false;
      }
      finish();
      return true;
    }

    /** Stores the changes, and emits what they give apart from pairs. */
    private void finish() {
      Bag rows = own.rows(store, key);
      for (int i = 0; i < stored.size(); i++) {
        WeightedRow change = changes.get(i);
        long count = own.isWatched() && condition != null ? matches[i] : 0;
        rows.put(stored.get(i), stored.get(i).weight() + change.weight(), count);
        if (own.isWatched()) {
          own.emit(change.row(), matches[i] > 0, change.weight(), context);
        }
      }
    }

    /** Emits how a change alters the copies of a pair. Too many copies are an error instead. */
    private void emitPair(Row pair, int change, Bag.Entry match) {
      long before = stored.get(change).weight();
      long after = before + changes.get(change).weight();
      boolean fitted = (double) before * match.weight() <= MOST_COPIES;
      boolean fits = (double) after * match.weight() <= MOST_COPIES;
      context.emit(pair, ((fits ? after : 0) - (fitted ? before : 0)) * match.weight());
      if (fits != fitted) {
        context.fail(TOO_MANY_COPIES, pair, pairTypes, fits ? -1 : 1);
      }
    }

    /** Tries the changes against the other side's rows; false if the fuel ran out first. */
    private boolean probe(Pace pace) {
      Bag rows = other.rows(store, key);
      do {
        List<Runnable> recounts = new ArrayList<>();
        scan(
            entry -> {
              Row row = entry.row();
              long count = entry.matches() + tryChanges(row, entry);
              if (other.isWatched() && count != entry.matches()) {
                recounts.add(() -> rows.put(entry, entry.weight(), count));
                if (count == 0 || entry.matches() == 0) {
                  other.flip(row, count > 0, entry.weight(), context);
                }
              }
              return pace.allowsMoreAfter(changes.size()) && recounts.size() < RECOUNTS_IN_A_SCAN;
            });
        recounts.forEach(Runnable::run);
      } while (!scanned && pace.allowsMoreAfter(0));
      return scanned;
    }

    /** Returns the weight of the changes that match a row of the other side. */
    private long tryChanges(Row row, Bag.Entry entry) {
      Evaluator test = requireNonNull(condition);
      long matching = 0;
      for (int i = 0; i < changes.size(); i++) {
        WeightedRow change = changes.get(i);
        Row pair = own.pair(change.row(), row);
        try {
          if (Boolean.TRUE.equals(test.evaluate(pair))) {
            matching += change.weight();
            matches[i] += entry.weight();
            if (emitsPairs) {
              emitPair(pair, i, entry);
            }
          }
        } catch (EvaluationException e) {
          // A pair is one error, however many copies it has.
          long before = stored.get(i).weight();
          if (before == 0 || before + change.weight() == 0) {
            context.fail(e.getMessage(), pair, pairTypes, before == 0 ? 1 : -1);
          }
        }
      }
      return matching;
    }

    /** Goes on through the other side's rows, until they end or the visitor returns false. */
    private void scan(Predicate<Bag.Entry> visitor) {
      Bag rows = other.rows(store, key);
      scanned = true;
      rows.scan(
          resumeAt.length == 0 ? rows.start() : resumeAt,
          rows.end(),
          entry -> {
            if (!visitor.test(entry)) {
              resumeAt = Keys.after(entry.key());
              scanned = false;
            }
            return scanned;
          });
    }

    private long count(Side side) {
      return new StateReader(store.get(side.countKey(key))).readLong();
    }
  }
}
