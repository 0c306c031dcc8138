package io.freshet.sql.bind;

import io.freshet.core.error.FreshetException;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.token.Limits;
import io.freshet.sql.token.Place;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Holds plans and expressions to the limits, counting a shared part at each of its uses. */
final class PlanSize {
  private final Place place;
  private final Set<Plan> checked = Collections.newSetFromMap(new IdentityHashMap<>());
  private int steps;
  private int terms;

  private PlanSize(Place place) {
    this.place = place;
  }

  static void check(Plan plan, Place place) {
    new PlanSize(place).visit(plan, 1);
  }

  static void check(Expression expression, Place place) {
    new PlanSize(place).visit(expression, 1);
  }

  private void visit(Plan plan, int depth) {
    if (++steps > Limits.PLAN_STEPS) {
      throw exceeded("the plan has more than %d steps", Limits.PLAN_STEPS);
    } else if (depth > Limits.PLAN_DEPTH) {
      throw exceeded("the plan is more than %d steps deep", Limits.PLAN_DEPTH);
    }
    if (checked.add(plan)) {
      expressions(plan).forEach(expression -> check(expression, place));
    }
    plan.inputs().forEach(input -> visit(input, depth + 1));
  }

  private static List<Expression> expressions(Plan plan) {
    if (plan instanceof Plan.Project project) {
      return project.expressions();
    }
    return plan instanceof Plan.Filter filter ? List.of(filter.condition()) : List.of();
  }

  private void visit(Expression expression, int depth) {
    if (++terms > Limits.EXPRESSION_TERMS) {
      throw exceeded("an expression has more than %d terms", Limits.EXPRESSION_TERMS);
    } else if (depth > Limits.NESTING) {
      throw exceeded("an expression is nested more than %d deep", Limits.NESTING);
    }
    if (expression instanceof Call call) {
      call.arguments().forEach(argument -> visit(argument, depth + 1));
    }
  }

  private FreshetException exceeded(String what, int limit) {
    return Limits.exceeded(place, "with all that it reads written out, " + what, limit);
  }
}
