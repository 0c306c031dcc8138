package io.freshet.sql.optimize;

import static java.util.Objects.requireNonNull;

import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Plan.Join.Kind;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives keys to a join on {@code value = ANY (array)}, which would else try every pair of rows. The
 * right input is first joined with the <em>members</em>: each distinct array with each distinct
 * element.
 */
final class KeyArrayJoins {
  /** The members repeat an input, so a chain of such joins doubles the plan at each. */
  private static final int LARGEST_REPEATED = 200;

  private KeyArrayJoins() {}

  static Plan apply(Plan plan) {
    return Plans.bottomUp(
        plan,
        (old, node) ->
            node instanceof Plan.Join join && join.keys().isEmpty() && join.kind() != Kind.FULL
                ? rewrite(join)
                : node);
  }

  private static Plan rewrite(Plan.Join join) {
    int width = join.left().types().size();
    for (Expression conjunct : Conditions.safe(Conditions.conjuncts(join))) {
      if (Expressions.isCall(conjunct, "= any")) {
        Expression value = Expressions.arguments(conjunct).get(0);
        Expression array = Expressions.arguments(conjunct).get(1);
        boolean arrayLeft = Equality.reads(array, place -> place < width);
        boolean arrayRight = Equality.reads(array, place -> place >= width);
        if ((arrayLeft || arrayRight)
            && Equality.reads(value, place -> (place < width) == arrayRight)
            && Equality.alike(value.type(), requireNonNull(array.type().element()))
            && size(arrayLeft ? join.left() : join.right()) <= LARGEST_REPEATED) {
          return throughMembers(join, conjunct, arrayLeft);
        }
      }
    }
    return join;
  }

  private static Plan throughMembers(Plan.Join join, Expression conjunct, boolean arrayLeft) {
    Expression value = Expressions.arguments(conjunct).get(0);
    Expression array = Expressions.arguments(conjunct).get(1);
    int width = join.left().types().size();
    int end = width + join.right().types().size();
    Plan members =
        arrayLeft
            ? members(join.left(), array)
            : members(join.right(), Expressions.move(array, place -> place - width));
    List<Expression> member = Expressions.move(Plans.columns(members), place -> end + place);
    Expression sameArray = new Equality(array, member.get(0), false).conjunct();
    Expression sameValue = new Equality(value, member.get(1), false).conjunct();

    Expression inner = Expressions.move(arrayLeft ? sameValue : sameArray, place -> place - width);
    Plan right = ExtractKeys.join(Kind.INNER, join.right(), members, List.of(inner));
    List<Expression> conjuncts = new ArrayList<>(Conditions.conjuncts(join));
    conjuncts.set(conjuncts.indexOf(conjunct), arrayLeft ? sameArray : sameValue);
    return Plans.select(
        ExtractKeys.join(join.kind(), join.left(), right, conjuncts),
        Plans.range(0, join.types().size()));
  }

  private static Plan members(Plan input, Expression array) {
    Plan elements =
        new Plan.Expand(
            Plans.distinct(input, List.of(array)),
            "unnest",
            List.of(new Field(0, array.type())),
            List.of(requireNonNull(array.type().element())),
            false);
    return Plans.distinct(elements, Plans.columns(elements).subList(0, 2));
  }

  private static int size(Plan node) {
    return 1 + node.inputs().stream().mapToInt(KeyArrayJoins::size).sum();
  }
}
