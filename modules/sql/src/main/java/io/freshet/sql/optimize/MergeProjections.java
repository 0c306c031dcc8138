package io.freshet.sql.optimize;

import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Drops projections that change nothing, and merges neighbours where that repeats no work. */
final class MergeProjections {
  private MergeProjections() {}

  static Plan apply(Plan plan) {
    return Plans.bottomUp(plan, (old, node) -> simplify(node));
  }

  private static Plan simplify(Plan node) {
    // Picking columns after a filter serves fewer rows, and may merge with what follows.
    if (node instanceof Plan.Filter filter
        && filter.input() instanceof Plan.Project picks
        && picks.expressions().stream().allMatch(Field.class::isInstance)) {
      Expression condition =
          Expressions.inline(filter.condition(), picks.expressions()).orElseThrow();
      return new Plan.Project(new Plan.Filter(picks.input(), condition), picks.expressions());
    }
    return node instanceof Plan.Project project ? merge(project) : node;
  }

  private static Plan merge(Plan.Project outer) {
    if (outer.input() instanceof Plan.Project inner && !repeatsWork(outer, inner)) {
      List<Expression> merged =
          outer.expressions().stream()
              .flatMap(expression -> Expressions.inline(expression, inner.expressions()).stream())
              .toList();
      if (merged.size() == outer.expressions().size()) {
        return Plans.project(inner.input(), merged);
      }
    }
    return Plans.project(outer.input(), outer.expressions());
  }

  private static boolean repeatsWork(Plan.Project outer, Plan.Project inner) {
    List<Field> reads = new ArrayList<>();
    outer.expressions().forEach(expression -> expression.forEachField(reads::add));
    List<Integer> calls =
        reads.stream()
            .map(Field::index)
            .filter(place -> inner.expressions().get(place) instanceof Call)
            .toList();
    return Set.copyOf(calls).size() < calls.size();
  }
}
