package io.freshet.sql.optimize;

import static io.freshet.sql.optimize.Expressions.isCall;

import io.freshet.core.value.Type;
import io.freshet.sql.function.Functions;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A condition as a list of conjuncts. One that can fail is <em>risky</em>. It is evaluated only for
 * rows that have passed all safe conjuncts, and the risky ones before it.
 */
final class Conditions {

  private Conditions() {}

  static List<Expression> conjuncts(Expression condition) {
    List<Expression> arguments = Expressions.arguments(condition);
    if (isCall(condition, Call.AND)) {
      return arguments.stream().flatMap(part -> conjuncts(part).stream()).distinct().toList();
    } else if (isCall(condition, Call.OR)) {
      return factor(condition);
    } else if (isCall(condition, Call.IS_NOT_DISTINCT) && arguments.get(1).equals(Literal.TRUE)) {
      return conjuncts(arguments.get(0));
    } else if (isCall(condition, Call.NOT) && isCall(arguments.get(0), Call.NOT)) {
      return conjuncts(Expressions.arguments(arguments.get(0)).get(0));
    } else if (isCall(condition, Call.NOT) && isCall(arguments.get(0), Call.OR)) {
      return conjuncts(and(branches(arguments.get(0)).stream().map(Call::not).toList()));
    }
    return condition.equals(Literal.TRUE) ? List.of() : List.of(condition);
  }

  /** A join's keys and its condition. */
  static List<Expression> conjuncts(Plan.Join join) {
    List<Type> left = join.left().types();
    List<Type> right = join.right().types();
    List<Expression> conjuncts = new ArrayList<>();
    for (Plan.Join.Key key : join.keys()) {
      Field first = new Field(key.left(), left.get(key.left()));
      Field second = new Field(left.size() + key.right(), right.get(key.right()));
      conjuncts.add(new Equality(first, second, key.nullSafe()).conjunct());
    }
    if (join.condition() != null) {
      conjuncts.addAll(conjuncts(join.condition()));
    }
    return conjuncts;
  }

  /** (a AND b) OR (a AND c) is a AND (b OR c), where a may then become a key. */
  private static List<Expression> factor(Expression disjunction) {
    List<List<Expression>> branches =
        branches(disjunction).stream().map(Conditions::conjuncts).toList();
    List<Expression> common = new ArrayList<>(safe(branches.get(0)));
    branches.forEach(common::retainAll);
    if (common.isEmpty()) {
      return List.of(disjunction);
    }
    List<Expression> rests =
        branches.stream()
            .map(branch -> and(branch.stream().filter(part -> !common.contains(part)).toList()))
            .toList();
    if (!rests.contains(Literal.TRUE)) {
      common.add(or(rests));
    }
    return common;
  }

  /** What an OR says of some columns alone: (a AND x) OR (b AND y) implies a OR b. */
  static Optional<Expression> implied(Expression conjunct, int start, int end) {
    if (!isCall(conjunct, Call.OR) || Expressions.readsOnly(conjunct, start, end)) {
      return Optional.empty();
    }
    List<Expression> parts = new ArrayList<>();
    for (Expression branch : branches(conjunct)) {
      parts.add(
          and(
              safe(conjuncts(branch)).stream()
                  .filter(part -> Expressions.readsOnly(part, start, end))
                  .toList()));
    }
    return parts.contains(Literal.TRUE) ? Optional.empty() : Optional.of(or(parts));
  }

  private static List<Expression> branches(Expression condition) {
    return isCall(condition, Call.OR)
        ? Expressions.arguments(condition).stream()
            .flatMap(part -> branches(part).stream())
            .toList()
        : List.of(condition);
  }

  static List<Expression> safe(List<Expression> conjuncts) {
    return conjuncts.stream().filter(conjunct -> !Functions.canFail(conjunct)).distinct().toList();
  }

  static List<Expression> risky(List<Expression> conjuncts) {
    return conjuncts.stream().filter(Functions::canFail).distinct().toList();
  }

  static Plan filter(Plan input, List<Expression> conjuncts) {
    Expression condition = condition(conjuncts);
    return condition == null ? input : new Plan.Filter(input, condition);
  }

  /** The conjuncts as one expression; null if there are none. */
  static @Nullable Expression condition(List<Expression> conjuncts) {
    List<Expression> risky = risky(conjuncts);
    List<Expression> ordered = new ArrayList<>(Plans.concat(safe(conjuncts), risky));
    // AND goes on after a NULL, so a guard must be false instead.
    for (int i = 0; i < ordered.size() - 1 && !risky.isEmpty(); i++) {
      ordered.set(i, Call.test(Call.IS_NOT_DISTINCT, ordered.get(i), Literal.TRUE));
    }
    return ordered.isEmpty() ? null : and(ordered);
  }

  static Expression and(List<Expression> conjuncts) {
    return conjuncts.isEmpty() ? Literal.TRUE : connect(Call.AND, conjuncts);
  }

  private static Expression or(List<Expression> branches) {
    return connect(Call.OR, branches.stream().distinct().toList());
  }

  private static Expression connect(String name, List<Expression> parts) {
    return parts.size() == 1 ? parts.get(0) : new Call(name, List.copyOf(parts), Type.BOOLEAN);
  }
}
