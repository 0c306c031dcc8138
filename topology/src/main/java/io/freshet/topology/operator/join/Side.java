package io.freshet.topology.operator.join;

import io.freshet.core.row.Row;
import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.operator.OperatorContext;
import io.freshet.topology.operator.state.Bag;
import io.freshet.topology.operator.state.Grouping;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** One input of a join, and what its rows add to the output apart from pairs. */
final class Side {
  private final Plan.Join.Kind kind;
  private final boolean left;
  private final Grouping keys;
  private final int[] strictKeys;
  private final Row padding;
  private final boolean distinct;

  Side(Plan.Join node, boolean left) {
    ToIntFunction<Plan.Join.Key> column = left ? Plan.Join.Key::left : Plan.Join.Key::right;
    this.kind = node.kind();
    this.left = left;
    this.distinct = identity(left ? node.left() : node.right()).isPresent();
    this.keys =
        new Grouping(
            (left ? node.left() : node.right()).types(),
            node.keys().stream().mapToInt(column).boxed().toList());
    this.strictKeys =
        node.keys().stream().filter(key -> !key.nullSafe()).mapToInt(column).toArray();
    this.padding = Row.of(new Object[(left ? node.right() : node.left()).types().size()]);
  }

  Grouping keys() {
    return keys;
  }

  /** Whether it never has a row twice, even within an epoch. */
  boolean isDistinct() {
    return distinct;
  }

  /** Whether a NULL in its key keeps a row from ever matching. */
  boolean neverMatches(Row row) {
    for (int column : strictKeys) {
      if (row.get(column) == null) {
        return true;
      }
    }
    return false;
  }

  /** Whether the output depends on whether a row of this side has any match. */
  boolean isWatched() {
    return kind == Plan.Join.Kind.FULL || (left && kind != Plan.Join.Kind.INNER);
  }

  /** The left columns followed by the right ones. */
  Row pair(Row own, Row other) {
    return left ? own.concat(other) : other.concat(own);
  }

  /** Emits what a row of a watched side gives for having a match, or for having none. */
  void emit(Row row, boolean matched, long weight, OperatorContext context) {
    Row output =
        switch (kind) {
          case INNER, LEFT, FULL -> matched ? null : pair(row, padding);
          case SEMI -> matched ? row : null;
          case ANTI -> matched ? null : row;
          case MARK -> row.concat(Row.of(matched));
        };
    if (output != null) {
      context.emit(output, weight);
    }
  }

  /** Emits what changes when a row gets its first match, or loses its last. */
  void flip(Row row, boolean matched, long weight, OperatorContext context) {
    emit(row, !matched, -weight, context);
    emit(row, matched, weight, context);
  }

  Bag rows(Store store, byte[] key) {
    return new Bag(store, Keys.concat(key, new byte[] {(byte) (left ? 0 : 1)}));
  }

  byte[] countKey(byte[] key) {
    return Keys.concat(key, new byte[] {(byte) (left ? 2 : 3)});
  }

  /**
   * The places of a table's whole key or of all of a group's, if a plan only filters such rows and
   * keeps those columns. Other keys hold only when an epoch ends.
   */
  private static Optional<List<Integer>> identity(Plan plan) {
    if (plan instanceof Plan.Scan scan) {
      return Optional.of(scan.key()).filter(key -> !key.isEmpty());
    } else if (plan instanceof Plan.Aggregate aggregate) {
      return Optional.of(IntStream.range(0, aggregate.keys().size()).boxed().toList());
    } else if (plan instanceof Plan.Filter filter) {
      return identity(filter.input());
    } else if (plan instanceof Plan.Project project) {
      List<Integer> sources =
          project.expressions().stream()
              .map(each -> each instanceof Expression.Field field ? field.index() : -1)
              .toList();
      return identity(project.input())
          .filter(sources::containsAll)
          .map(key -> key.stream().map(sources::indexOf).toList());
    }
    return Optional.empty();
  }
}
