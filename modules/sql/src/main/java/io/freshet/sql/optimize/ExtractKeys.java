package io.freshet.sql.optimize;

import io.freshet.sql.function.Functions;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Makes keys of a join's equalities, and columns of the expressions that they compare. */
final class ExtractKeys {
  private ExtractKeys() {}

  static Plan apply(Plan plan) {
    return Plans.bottomUp(
        plan,
        (old, node) ->
            node instanceof Plan.Join join && join.kind() != Plan.Join.Kind.INNER
                ? join(join.kind(), join.left(), join.right(), Conditions.conjuncts(join))
                : node);
  }

  /** A plan with the columns that the join of these inputs has. */
  static Plan join(Plan.Join.Kind kind, Plan left, Plan right, List<Expression> conjuncts) {
    int width = left.types().size();
    int end = width + right.types().size();
    List<Expression> leftColumns = Plans.columns(left);
    List<Expression> rightColumns = Plans.columns(right);
    Set<Plan.Join.Key> keys = new LinkedHashSet<>();
    List<Expression> rest = new ArrayList<>();
    List<Equality> equalities = new ArrayList<>();
    for (Expression conjunct : conjuncts) {
      Equality.of(conjunct, place -> place < width, place -> place >= width)
          .ifPresentOrElse(equalities::add, () -> rest.add(conjunct));
    }

    // PostgreSQL filters each side before it computes keys, and a query may count on that.
    boolean filtersLeft = kind == Plan.Join.Kind.INNER || kind == Plan.Join.Kind.SEMI;
    List<Expression> leftGuards = new ArrayList<>();
    List<Expression> rightGuards = new ArrayList<>();
    for (Equality equality : equalities) {
      if (Functions.canFail(equality.left())) {
        leftGuards.addAll(take(rest, 0, width));
      }
      if (Functions.canFail(equality.right()) && kind != Plan.Join.Kind.FULL) {
        rightGuards.addAll(Expressions.move(take(rest, width, end), place -> place - width));
      }
    }
    if (!filtersLeft) {
      // These may not drop a left row, so they keep its key from being computed.
      rest.addAll(0, leftGuards);
    }
    for (Equality equality : equalities) {
      keys.add(
          new Plan.Join.Key(
              place(guarded(equality.left(), filtersLeft ? List.of() : leftGuards), leftColumns),
              place(Expressions.move(equality.right(), place -> place - width), rightColumns),
              equality.nullSafe()));
    }

    int added = leftColumns.size() - width;
    Plan joined =
        new Plan.Join(
            kind,
            Plans.project(
                Conditions.filter(left, filtersLeft ? leftGuards : List.of()), leftColumns),
            Plans.project(Conditions.filter(right, rightGuards), rightColumns),
            List.copyOf(keys),
            Conditions.condition(
                Expressions.move(rest, place -> place < width ? place : place + added)));
    int after = Plans.pairs(kind) ? end - width : kind == Plan.Join.Kind.MARK ? 1 : 0;
    return Plans.select(
        joined,
        Plans.concat(Plans.range(0, width), Plans.range(width + added, width + added + after)));
  }

  /** Removes the conjuncts that read only one input. */
  private static List<Expression> take(List<Expression> conjuncts, int start, int end) {
    List<Expression> taken =
        conjuncts.stream().filter(each -> Expressions.readsOnly(each, start, end)).toList();
    conjuncts.removeAll(taken);
    return taken;
  }

  private static Expression guarded(Expression key, List<Expression> guards) {
    Expression guard = Conditions.condition(guards);
    return guard == null || !Functions.canFail(key)
        ? key
        : new Call(Call.CASE, List.of(guard, key, new Literal(null, key.type())), key.type());
  }

  private static int place(Expression value, List<Expression> columns) {
    if (value instanceof Field field) {
      return field.index();
    }
    if (!columns.contains(value)) {
      columns.add(value);
    }
    return columns.indexOf(value);
  }
}
