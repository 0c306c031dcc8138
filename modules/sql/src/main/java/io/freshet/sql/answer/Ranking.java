package io.freshet.sql.answer;

import static java.util.Objects.requireNonNull;

import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.SortKey;
import io.freshet.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The freedom that ties give to the steps that put rows in order. */
final class Ranking {
  private final Plan input;
  private final Shape shape;
  private final List<Integer> partition;
  private final List<SortKey> order;

  /** The partition, and the order up to its first column that is not settled. */
  private final List<Integer> settled;

  private final Set<Integer> fixed;

  /** Why rows that are not peers may change places; null if they cannot. */
  private final @Nullable Cause disorder;

  Ranking(Plan input, Shape shape, List<Integer> partition, List<SortKey> order) {
    this.input = input;
    this.shape = shape;
    this.partition = partition;
    this.order = order;
    List<Integer> sorted = order.stream().map(SortKey::column).toList();
    settled = new ArrayList<>(partition);
    sorted.stream().takeWhile(column -> shape.column(column).isSettled()).forEach(settled::add);
    fixed = FixedColumns.of(input, settled);
    disorder = fixed.containsAll(sorted) ? null : shape.unsettled(sorted);
  }

  Shape of(Plan.TopN top) {
    Shape untied = shape.untied().withRowsOpen(shape.unsettled(partition));
    if (isTotal() || (top.withTies() && top.offset() == 0 && disorder == null)) {
      return untied;
    }
    Shape kept =
        new Shape(
            byPosition(untied),
            untied.rowsOpen(),
            new Ties(partition, order, top.offset() > 0, top.limit(), false));
    return disorder == null ? kept : kept.untied().withRowsOpen(top.withTies() ? disorder : null);
  }

  /**
   * Rows of two answers can be paired by being the same row, which opens what depends on their
   * positions, or by having the same position, which opens what the order does not decide.
   */
  Shape of(Plan.Window window, boolean pairByPosition) {
    Shape untied = shape.untied();
    Cause moved = disorder == null ? Cause.TIES : disorder;
    Cause regrouped = shape.unsettled(partition);
    Shape placed = isTotal() ? untied : new Shape(byPosition(untied), null, null).untied();
    boolean positional =
        pairByPosition
            && !isTotal()
            && regrouped == null
            && disorder == null
            && window.calls().stream().anyMatch(Ranking::dependsOnPosition);
    List<Freedom> results = new ArrayList<>();
    for (WindowCall call : window.calls()) {
      Freedom result = ofCall(call, untied, placed);
      if (dependsOnPosition(call)
          ? !isTotal() && !positional
          : disorder != null && !isWhole(call)) {
        result = result.opened(moved);
      }
      results.add(regrouped == null ? result : result.opened(regrouped));
    }
    if (!positional) {
      return untied.followedBy(results);
    }
    Ties below = shape.ties();
    if (below != null && below.partition().equals(partition) && below.order().equals(order)) {
      Ties ties = new Ties(partition, order, below.offset(), below.limit(), true);
      return new Shape(byPosition(shape), shape.rowsOpen(), ties).followedBy(results);
    }
    Ties ties = new Ties(partition, order, false, Long.MAX_VALUE, true);
    return new Shape(byPosition(untied), shape.rowsOpen(), ties).followedBy(results);
  }

  /** Whether peers are the same in every column. */
  private boolean isTotal() {
    return fixed.size() == shape.columns().size();
  }

  /** The freedom of the row at a given position. */
  private List<Freedom> byPosition(Shape rows) {
    // However rows that are near each other are sorted, the values at one position are near.
    int firstUnsettled =
        settled.size() < partition.size() + order.size()
            ? order.get(settled.size() - partition.size()).column()
            : -1;
    List<Freedom> columns = new ArrayList<>();
    for (Freedom column : rows.columns()) {
      int place = columns.size();
      if (fixed.contains(place)) {
        columns.add(column);
      } else if (settled.contains(place)) {
        columns.add(column.or(Freedom.of(Likeness.EQUAL)));
      } else if (disorder == null) {
        columns.add(column.openedIfTied());
      } else if (place == firstUnsettled && column.likeness() instanceof Likeness.Near) {
        columns.add(column);
      } else {
        columns.add(column.opened(disorder));
      }
    }
    return List.copyOf(columns);
  }

  private Freedom ofCall(WindowCall call, Shape rows, Shape placed) {
    List<Freedom> arguments = call.arguments().stream().map(placed::column).toList();
    return switch (call.kind()) {
      case ROW_NUMBER, RANK, DENSE_RANK, PERCENT_RANK, CUME_DIST -> Freedom.NONE;
      case NTILE -> countedBy(Freedom.NONE, arguments.get(0));
      case LAG, LEAD, FIRST_VALUE, LAST_VALUE, NTH_VALUE ->
          countedBy(
              Freedom.anyOf(arguments), arguments.size() > 1 ? arguments.get(1) : Freedom.NONE);
      case AGGREGATE -> {
        AggregateCall aggregate = requireNonNull(call.aggregate());
        // A frame's rows arrive in the window's order.
        yield new AggregateFreedom(input, dependsOnPosition(call) ? placed : rows, partition)
            .of(
                new AggregateCall(
                    aggregate.kind(),
                    aggregate.arguments(),
                    aggregate.distinct(),
                    aggregate.filter(),
                    order,
                    aggregate.constants(),
                    aggregate.type()));
      }
    };
  }

  private static Freedom countedBy(Freedom value, Freedom count) {
    return count.isSettled() ? value : Freedom.NONE.opened(count.cause());
  }

  /** Whether a row's value can depend on where it stands among its peers. */
  private static boolean dependsOnPosition(WindowCall call) {
    return switch (call.kind()) {
      case RANK, DENSE_RANK, PERCENT_RANK, CUME_DIST -> false;
      case ROW_NUMBER, NTILE, LAG, LEAD -> true;
      case FIRST_VALUE, LAST_VALUE, NTH_VALUE, AGGREGATE -> !call.frame().peers() && !isWhole(call);
    };
  }

  /** Whether it aggregates its whole partition. */
  private static boolean isWhole(WindowCall call) {
    return call.kind() == WindowCall.Kind.AGGREGATE
        && call.frame().start() == null
        && call.frame().end() == null;
  }
}
