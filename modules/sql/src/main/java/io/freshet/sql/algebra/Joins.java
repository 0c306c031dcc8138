package io.freshet.sql.algebra;

import io.freshet.core.value.Type;
import io.freshet.sql.function.Functions;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Plan.Join.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Joins. Each changes its left rows into the result; the right ones may read their columns. */
public final class Joins {
  private Joins() {}

  /** Every pair of rows. */
  public static void cross(Rows left, Rows right) {
    if (left.isUnit()) {
      left.become(right);
    } else if (right.padded) {
      match(left, Kind.LEFT, right, List.of());
    } else if (!right.isUnit()) {
      Domains.unpad(left);
      pair(left, Kind.INNER, right, List.of());
      left.atMostOne &= right.atMostOne;
      left.order = Terms.concat(left.order, right.order);
      left.restrict(right.pending);
    }
  }

  /**
   * A left outer join.
   *
   * @param values expressions over the right rows
   * @return the same values over the result, NULL where a left row has no match
   */
  public static List<Expression> left(
      Rows left, Rows right, Expression condition, List<Expression> values) {
    List<Expression> plain = new ArrayList<>();
    for (Expression conjunct : Terms.conjuncts(condition)) {
      if (Terms.isPlain(conjunct)) {
        plain.add(conjunct);
      } else if (right.feeds(conjunct)) {
        left.workspace.offer(left);
        right.filter(conjunct);
      } else {
        plain.add(left.compute(conjunct));
      }
    }
    if (plain.isEmpty() && (right.padded || isOneRow(right))) {
      cross(left, right);
      return values;
    }
    Domains.unpad(right);
    List<Expression> nullable = nullable(right, values);
    match(left, Kind.LEFT, right, plain);
    return nullable;
  }

  /** A full outer join; gives the values of the left rows, then of the right, as {@link #left}. */
  public static List<Expression> full(Query left, Query right, Expression condition) {
    List<Expression> plain = new ArrayList<>();
    for (Expression conjunct : Terms.conjuncts(condition)) {
      Rows side = left.rows().covers(conjunct) ? left.rows() : right.rows();
      if (!Terms.isPlain(conjunct) && !side.covers(conjunct)) {
        throw new Obstacle(
            "a condition of FULL JOIN reads both sides together with a subquery or the clock",
            "write one condition for each side, joined by AND");
      }
      plain.add(Terms.isPlain(conjunct) ? conjunct : side.compute(conjunct));
    }
    Rows rows = left.rows();
    List<Expression> values =
        Terms.concat(nullable(rows, left.values()), nullable(right.rows(), right.values()));
    if (!rows.pending.isEmpty()
        || !right.rows().pending.isEmpty()
        || !rows.outer(plain).stream().allMatch(right.rows()::has)) {
      throw new Obstacle(
          "a FULL JOIN reads a column of an outer query", "move that condition to WHERE");
    }
    pair(rows, Kind.FULL, right.rows(), plain);
    rows.atMostOne = false;
    rows.order = List.of();
    rows.boundColumns = Map.of();
    return values;
  }

  /** Whether there is just one row, whatever the tables hold. */
  private static boolean isOneRow(Rows rows) {
    Plan plan = rows.plan;
    while (plan instanceof Plan.Project project) {
      plan = project.input();
    }
    return rows.pending.isEmpty()
        && (plan.equals(Plan.Values.UNIT)
            || (plan instanceof Plan.Aggregate a && a.keys().isEmpty()));
  }

  /** Makes each value NULL wherever an outer join puts NULL in all columns of the rows. */
  private static List<Expression> nullable(Rows rows, List<Expression> values) {
    List<Expression> nullable = new ArrayList<>();
    Field present = null;
    for (Expression value : values) {
      if (rows.covers(value) && Terms.isPlain(value) && !Functions.canFail(value)) {
        nullable.add(rows.compute(value));
      } else {
        present = present == null ? rows.compute(Literal.TRUE) : present;
        nullable.add(Terms.onlyIf(present, value));
      }
    }
    return nullable;
  }

  /** Adds a column that says whether a left row has a match, under plain conditions. */
  static Field mark(Rows left, Rows right, List<Expression> conditions) {
    Domains.unpad(right);
    match(left, Kind.MARK, right, conditions);
    return left.columns.get(left.columns.size() - 1);
  }

  /** A join that decides on each left row, so that none of its conditions can wait. */
  static void match(Rows left, Kind kind, Rows right, List<Expression> conditions) {
    Domains.unpad(left);
    List<Expression> all = Terms.concat(right.pending, conditions);
    Set<Integer> outer = left.outer(all);
    outer.removeIf(right::has);
    pair(
        left,
        kind,
        right,
        outer.isEmpty() ? all : Terms.substitute(all, Domains.copy(left, outer)));
    if (kind == Kind.LEFT && !right.atMostOne) {
      left.atMostOne = false;
      left.order = Terms.concat(left.order, right.order);
    }
  }

  /** Joins the plans alone, under conditions over their own columns. */
  static void pair(Rows left, Kind kind, Rows right, List<Expression> conditions) {
    Rows both = new Rows(left.workspace, left.plan, Terms.concat(left.columns, right.columns));
    Expression condition = conditions.isEmpty() ? null : both.local(Terms.and(conditions));
    if (kind == Kind.INNER && left.plan.equals(Plan.Values.UNIT)) {
      left.grow(
          condition == null ? right.plan : new Plan.Filter(right.plan, condition), right.columns);
      return;
    }
    left.grow(
        new Plan.Join(kind, left.plan, right.plan, List.of(), condition),
        switch (kind) {
          case INNER, LEFT, FULL -> right.columns;
          case SEMI, ANTI -> List.of();
          case MARK -> List.of(left.workspace.column(Type.BOOLEAN));
        });
  }
}
