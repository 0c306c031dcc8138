package io.freshet.sql.optimize;

import com.google.common.math.LongMath;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Operators;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.SortKey;
import io.freshet.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Puts a TopN under a window whose readers all bound its ROW_NUMBER or RANK, or take just its first
 * rows. A change then renumbers those few rows, and not the rest of its partition.
 */
final class LimitRanks {
  private static final Set<WindowCall.Kind> BLIND_TO_LATER_ROWS =
      Set.of(WindowCall.Kind.ROW_NUMBER, WindowCall.Kind.RANK, WindowCall.Kind.DENSE_RANK);

  /** The rows that a reader wants: so many, and perhaps the peers of the last. */
  private record Bound(long rows, boolean withTies) {
    static final Bound NONE = new Bound(Long.MAX_VALUE, false);

    Bound union(Bound other) {
      return new Bound(Math.max(rows, other.rows), withTies || other.withTies);
    }
  }

  private LimitRanks() {}

  static Plan apply(Plan plan) {
    Map<Plan, Bound> bounds = new HashMap<>();
    for (Plan reader : Plans.distinctNodes(plan)) {
      for (Plan input : reader.inputs()) {
        if (input instanceof Plan.Window window) {
          bounds.merge(window, bound(reader, window), Bound::union);
        }
      }
    }
    return Plans.bottomUp(
        plan,
        (old, node) -> {
          Bound bound = bounds.getOrDefault(old, Bound.NONE);
          if (!(node instanceof Plan.Window window) || bound.rows() == Long.MAX_VALUE) {
            return node;
          }
          Plan top =
              new Plan.TopN(
                  window.input(),
                  window.partition(),
                  window.order(),
                  0,
                  Math.max(1, bound.rows()),
                  bound.withTies());
          return Plans.withInputs(window, List.of(top));
        });
  }

  private static Bound bound(Plan reader, Plan.Window window) {
    Bound bound = Bound.NONE;
    if (!window.calls().stream().map(WindowCall::kind).allMatch(BLIND_TO_LATER_ROWS::contains)) {
      return bound;
    } else if (reader instanceof Plan.TopN top && followsWindow(top, window)) {
      return new Bound(LongMath.saturatedAdd(top.offset(), top.limit()), true);
    } else if (reader instanceof Plan.Filter filter) {
      int width = window.input().types().size();
      for (Expression conjunct : Conditions.conjuncts(filter.condition())) {
        for (int i = 0; i < window.calls().size(); i++) {
          WindowCall.Kind kind = window.calls().get(i).kind();
          long most = most(conjunct, width + i);
          // A dense rank of n bounds no count of rows, unless n is 1.
          if (most < bound.rows() && (kind != WindowCall.Kind.DENSE_RANK || most <= 1)) {
            bound = new Bound(most, kind != WindowCall.Kind.ROW_NUMBER);
          }
        }
      }
    }
    return bound;
  }

  /** Whether the limit sorts first by the window's own order, or by one of its ranks. */
  private static boolean followsWindow(Plan.TopN top, Plan.Window window) {
    List<SortKey> order = top.order();
    return top.partition().equals(window.partition())
        && !order.isEmpty()
        && (Collections.indexOfSubList(order, window.order()) == 0
            || (order.get(0).column() >= window.input().types().size()
                && !order.get(0).descending()));
  }

  /** The greatest value of a bigint column for which the conjunct can be true. */
  private static long most(Expression conjunct, int column) {
    if (!(conjunct instanceof Call call) || call.arguments().size() < 2) {
      return Long.MAX_VALUE;
    }
    List<Expression> arguments = new ArrayList<>(call.arguments());
    String operator = call.name();
    if (arguments.get(0) instanceof Literal) {
      Collections.reverse(arguments);
      operator = Operators.COMPARISONS.contains(operator) ? Operators.swapped(operator) : "";
    }
    if (!Set.of("<", "<=", "=", Call.IN).contains(operator)
        || !(arguments.remove(0) instanceof Field rank && rank.index() == column)) {
      return Long.MAX_VALUE;
    }
    long most = 0;
    for (Expression argument : arguments) {
      if (!(argument instanceof Literal literal) || literal.text() == null) {
        return Long.MAX_VALUE;
      }
      most = Math.max(most, Long.parseLong(literal.text()));
    }
    return operator.equals("<") ? most - 1 : most;
  }
}
