package io.freshet.sql.optimize;

import io.freshet.core.value.Type;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Operators;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Plan.Join.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Moves each conjunct toward the scans, and lets it narrow the joins that it passes: an outer join
 * whose NULLs it rejects, and a MARK whose column it tests. What reads both sides of an inner join
 * ends in a filter above it, for {@link OrderJoins}.
 */
final class PushFilters {

  /** How often each node is in the plan. */
  private final Map<Plan, Integer> copies = new HashMap<>();

  private PushFilters() {}

  static Plan apply(Plan plan) {
    PushFilters pass = new PushFilters();
    pass.count(plan);
    return pass.push(plan, List.of());
  }

  private void count(Plan node) {
    copies.merge(node, 1, Integer::sum);
    node.inputs().forEach(this::count);
  }

  /** The node's rows for which the conjuncts are true. */
  private Plan push(Plan node, List<Expression> conjuncts) {
    if (node instanceof Plan.Filter filter) {
      return push(
          filter.input(), Plans.concat(Conditions.conjuncts(filter.condition()), conjuncts));
    } else if (node instanceof Plan.Project project) {
      return throughProject(project, conjuncts);
    } else if (node instanceof Plan.Union) {
      return Plans.mapInputs(node, input -> push(input, conjuncts));
    } else if (node instanceof Plan.Join join) {
      return intoJoin(join, conjuncts);
    } else if (node instanceof Plan.Leaf) {
      return Conditions.filter(node, conjuncts);
    }
    List<Plan> inputs = new ArrayList<>(node.inputs());
    Split split = Split.of(conjuncts, passes(node), node instanceof Plan.Threshold);
    List<Expression> moved =
        node instanceof Plan.Aggregate aggregate
            ? Expressions.move(split.moved(), aggregate.keys()::get)
            : split.moved();
    for (int i = 0; i < inputs.size(); i++) {
      inputs.set(i, push(inputs.get(i), i == 0 ? moved : List.of()));
    }
    return Conditions.filter(Plans.withInputs(node, inputs), split.kept());
  }

  /** Which conjuncts give the same rows on the node's first input as on the node. */
  private Predicate<Expression> passes(Plan node) {
    List<Integer> groups;
    if (node instanceof Plan.Aggregate aggregate) {
      groups = Plans.range(0, aggregate.keys().size());
    } else if (node instanceof Plan.TopN top) {
      groups = top.partition();
    } else if (node instanceof Plan.Window window) {
      groups = window.partition();
    } else {
      int width = node.inputs().get(0).types().size();
      return conjunct -> Expressions.readsOnly(conjunct, 0, width);
    }
    if (groups.isEmpty() || copies.getOrDefault(node, 1) > 1) {
      return conjunct -> false;
    }
    return conjunct ->
        Expressions.fields(conjunct).stream().allMatch(groups::contains)
            && keepsGroupsWhole(conjunct);
  }

  /** 1.0 and 1.00 are one group, which a test of the value's text would tear apart. */
  private static boolean keepsGroupsWhole(Expression expression) {
    if (expression instanceof Call call) {
      boolean blindToSpelling =
          Operators.onlyCompares(call.name()) || call.name().equals(Call.IS_NULL);
      return call.arguments().stream()
          .allMatch(
              argument ->
                  (argument instanceof Field && blindToSpelling) || keepsGroupsWhole(argument));
    }
    Type type = expression.type();
    return expression instanceof Literal
        || switch (type.kind()) {
          case TEXT, VARCHAR -> !Comparisons.foldsText(type);
          case NUMERIC, CHAR -> !type.modifiers().isEmpty() && !Comparisons.foldsText(type);
          case REAL, DOUBLE, INTERVAL, JSONB, ARRAY -> false;
          default -> true;
        };
  }

  private Plan throughProject(Plan.Project project, List<Expression> conjuncts) {
    List<Expression> values = project.expressions();
    Split split = Split.of(conjuncts, each -> Expressions.inline(each, values).isPresent(), true);
    // A conjunct may turn risky on the way, but the projection ran that risk for all rows.
    List<Expression> moved =
        Plans.concat(Conditions.safe(split.moved()), Conditions.risky(split.moved())).stream()
            .flatMap(
                each ->
                    Conditions.conjuncts(Expressions.inline(each, values).orElseThrow()).stream())
            .toList();
    return Conditions.filter(new Plan.Project(push(project.input(), moved), values), split.kept());
  }

  private Plan intoJoin(Plan.Join join, List<Expression> above) {
    int width = join.left().types().size();
    int end = width + join.right().types().size();
    boolean needsLeft = NonNullColumns.rejectsNulls(above, place -> place < width);
    boolean needsRight = NonNullColumns.rejectsNulls(above, place -> place >= width);
    Kind kind = join.kind();
    if (kind == Kind.FULL && needsLeft) {
      return intoJoin(as(Kind.LEFT, join), above);
    } else if (kind == Kind.FULL && needsRight) {
      return push(asRightJoin(join), above);
    } else if (kind == Kind.LEFT && needsRight) {
      return intoJoin(as(Kind.INNER, join), above);
    } else if (kind == Kind.MARK) {
      Field mark = new Field(width, Type.BOOLEAN);
      if (above.contains(mark) || above.contains(Call.not(mark))) {
        return decideMark(join, mark, above);
      }
    }

    List<Expression> on = Conditions.conjuncts(join);
    Predicate<Expression> onLeft = conjunct -> Expressions.readsOnly(conjunct, 0, width);
    Split outside =
        kind == Kind.INNER
            ? new Split(List.of(), List.of())
            : Split.of(
                above,
                onLeft.and(each -> kind != Kind.FULL),
                kind == Kind.LEFT || kind == Kind.MARK);
    Split left =
        Split.of(
            kind == Kind.INNER ? Plans.concat(on, above) : on,
            onLeft.and(each -> kind == Kind.INNER || kind == Kind.SEMI),
            false);
    Split right =
        Split.of(
            left.kept(),
            each -> kind != Kind.FULL && Expressions.readsOnly(each, width, end),
            false);
    Plan newLeft = push(join.left(), Plans.concat(left.moved(), outside.moved()));
    List<Expression> intoRight =
        Plans.concat(
            right.moved(), kind == Kind.FULL ? List.of() : impliedOnRight(right.kept(), width));
    Plan newRight = push(join.right(), Expressions.move(intoRight, place -> place - width));
    if (kind == Kind.INNER) {
      return Conditions.filter(
          new Plan.Join(kind, newLeft, newRight, List.of(), null), right.kept());
    }
    Expression condition = right.kept().isEmpty() ? null : Conditions.and(right.kept());
    return Conditions.filter(
        new Plan.Join(kind, newLeft, newRight, List.of(), condition), outside.kept());
  }

  /**
   * Two right values that equal one left value equal each other. In a subquery, that may be all
   * that links two of its tables.
   */
  private static List<Expression> impliedOnRight(List<Expression> conjuncts, int width) {
    Map<Expression, Expression> firstByLeft = new HashMap<>();
    List<Expression> implied = new ArrayList<>();
    for (Expression conjunct : Conditions.safe(conjuncts)) {
      Equality equality =
          Equality.of(conjunct, place -> place < width, place -> place >= width).orElse(null);
      if (equality != null && !equality.nullSafe()) {
        Expression first = firstByLeft.putIfAbsent(equality.left(), equality.right());
        if (first != null) {
          implied.add(new Equality(first, equality.right(), false).conjunct());
        }
      }
    }
    return implied;
  }

  private Plan decideMark(Plan.Join join, Field mark, List<Expression> above) {
    boolean matched = above.contains(mark);
    List<Expression> values = Plans.columns(join.left());
    values.add(Literal.of(matched));
    Expression test = matched ? mark : Call.not(mark);
    return push(
        new Plan.Project(as(matched ? Kind.SEMI : Kind.ANTI, join), List.copyOf(values)),
        above.stream().filter(conjunct -> !conjunct.equals(test)).toList());
  }

  private static Plan.Join as(Kind kind, Plan.Join join) {
    return new Plan.Join(kind, join.left(), join.right(), join.keys(), join.condition());
  }

  private static Plan asRightJoin(Plan.Join join) {
    int left = join.left().types().size();
    int right = join.right().types().size();
    Expression condition =
        Expressions.move(
            Conditions.and(Conditions.conjuncts(join)),
            place -> place < left ? place + right : place - left);
    return Plans.select(
        new Plan.Join(
            Kind.LEFT, /* left= */ join.right(), /* right= */ join.left(), List.of(), condition),
        Plans.concat(Plans.range(right, right + left), Plans.range(0, right)));
  }

  /** The conjuncts that go below a node, and those that stay. */
  private record Split(List<Expression> moved, List<Expression> kept) {
    /**
     * A risky conjunct moves only if all that guards it does.
     *
     * @param keepsRows whether every row of the input is in the node's output
     */
    static Split of(List<Expression> conjuncts, Predicate<Expression> passes, boolean keepsRows) {
      Split split = new Split(new ArrayList<>(), new ArrayList<>());
      for (Expression safe : Conditions.safe(conjuncts)) {
        (passes.test(safe) ? split.moved : split.kept).add(safe);
      }
      for (Expression risky : Conditions.risky(conjuncts)) {
        boolean moves = keepsRows && split.kept.isEmpty() && passes.test(risky);
        (moves ? split.moved : split.kept).add(risky);
      }
      return split;
    }
  }
}
