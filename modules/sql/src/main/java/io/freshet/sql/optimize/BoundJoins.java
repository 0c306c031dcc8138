package io.freshet.sql.optimize;

import io.freshet.core.value.Type;
import io.freshet.sql.function.Functions;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Operators;
import io.freshet.sql.plan.Plan;
import java.util.List;

/**
 * Turns a comparison with a total in FROM, {@code FROM t, totals WHERE t.n > totals.mean}, into a
 * threshold. When the total moves, only the rows that it passes change. The join itself is pruned
 * later, unless something else reads the total.
 */
final class BoundJoins {
  private static final Literal ZERO = new Literal("0", Type.INTEGER);

  private BoundJoins() {}

  static Plan apply(Plan plan) {
    return Plans.bottomUp(
        plan,
        (old, node) ->
            node instanceof Plan.Join join && isKeyless(join) && join.condition() != null
                ? rewrite(join)
                : node);
  }

  /** Whether the join gives each left row just once. */
  static boolean onlyAddsTotals(Plan.Join join) {
    return isKeyless(join) && join.condition() == null && isTotal(join.right());
  }

  private static boolean isKeyless(Plan.Join join) {
    return join.kind() == Plan.Join.Kind.INNER && join.keys().isEmpty();
  }

  private static boolean isTotal(Plan plan) {
    return plan instanceof Plan.Project project
        ? isTotal(project.input())
        : plan instanceof Plan.Aggregate aggregate && aggregate.keys().isEmpty();
  }

  private static Plan rewrite(Plan.Join join) {
    List<Expression> conjuncts = Conditions.conjuncts(join);
    if (isTotal(join.left()) == isTotal(join.right())) {
      return join;
    } else if (isTotal(join.right())) {
      return join(join.left(), join.right(), conjuncts);
    }
    int totals = join.left().types().size();
    int width = join.right().types().size();
    return Plans.select(
        join(
            join.right(),
            join.left(),
            Expressions.move(conjuncts, place -> place < totals ? place + width : place - totals)),
        Plans.concat(Plans.range(width, width + totals), Plans.range(0, width)));
  }

  private static Plan join(Plan rows, Plan totals, List<Expression> conjuncts) {
    int width = rows.types().size();
    for (Expression conjunct : conjuncts) {
      // One that can fail may rely on the others to keep rows from it.
      if (conjunct instanceof Call comparison
          && Operators.INEQUALITIES.contains(comparison.name())
          && (conjuncts.size() == 1 || !Functions.canFail(comparison))) {
        List<Expression> sides = comparison.arguments();
        for (int side = 0; side < 2; side++) {
          if (Expressions.readsOnly(sides.get(side), 0, width)
              && Expressions.readsOnly(sides.get(1 - side), width, Integer.MAX_VALUE)) {
            return join(
                passing(rows, totals, comparison, side),
                totals,
                conjuncts.stream().filter(other -> !other.equals(conjunct)).toList());
          }
        }
      }
    }
    return new Plan.Join(
        Plan.Join.Kind.INNER, rows, totals, List.of(), Conditions.condition(conjuncts));
  }

  private static Plan passing(Plan rows, Plan totals, Call comparison, int rowSide) {
    int width = rows.types().size();
    Expression value = comparison.arguments().get(rowSide);
    Expression bound = Expressions.move(comparison.arguments().get(1 - rowSide), at -> at - width);
    Plan threshold =
        new Plan.Threshold(
            Plans.project(rows, Plans.concat(Plans.columns(rows), List.of(value))),
            width,
            Plans.project(totals, List.of(bound)));
    Field sign = new Field(width + 1, Type.INTEGER);
    List<Expression> sides = rowSide == 0 ? List.of(sign, ZERO) : List.of(ZERO, sign);
    return Plans.select(
        new Plan.Filter(threshold, new Call(comparison.name(), sides, Type.BOOLEAN)),
        Plans.range(0, width));
  }
}
