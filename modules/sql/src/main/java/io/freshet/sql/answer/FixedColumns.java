package io.freshet.sql.answer;

import io.freshet.sql.optimize.UniqueKeys;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Finds the columns that others decide. */
final class FixedColumns {
  private FixedColumns() {}

  /** The columns that are spelled alike in any two rows that are equal in the given ones. */
  static Set<Integer> of(Plan plan, Collection<Integer> given) {
    Set<Integer> fixed = new TreeSet<>();
    if (UniqueKeys.candidates(plan).stream().anyMatch(given::containsAll)) {
      IntStream.range(0, plan.types().size()).forEach(fixed::add);
      return fixed;
    }
    given.stream().filter(place -> ValueSpelling.isUniform(plan, place)).forEach(fixed::add);
    if (plan instanceof Plan.Project project) {
      List<Expression> values = project.expressions();
      Set<Integer> below = new TreeSet<>();
      for (int place : given) {
        if (values.get(place) instanceof Expression.Field field) {
          below.add(field.index());
        }
      }
      Set<Integer> known = of(project.input(), below);
      IntStream.range(0, values.size())
          .filter(place -> readsOnly(values.get(place), known))
          .forEach(fixed::add);
    } else if (plan instanceof Plan.Aggregate aggregate) {
      List<Integer> keys = aggregate.keys();
      Set<Integer> known =
          of(aggregate.input(), before(given, keys.size()).stream().map(keys::get).toList());
      IntStream.range(0, keys.size())
          .filter(place -> known.contains(keys.get(place)))
          .forEach(fixed::add);
    } else if (plan instanceof Plan.Join join) {
      addOfJoin(join, given, fixed);
    } else if (!(plan instanceof Plan.Leaf || plan instanceof Plan.Union)) {
      Plan input = plan.inputs().get(0);
      fixed.addAll(of(input, before(given, input.types().size())));
    }
    return fixed;
  }

  private static void addOfJoin(Plan.Join join, Collection<Integer> given, Set<Integer> fixed) {
    if (join.kind() == Plan.Join.Kind.FULL) {
      return;
    }
    int width = join.left().types().size();
    boolean inner = join.kind() == Plan.Join.Kind.INNER;
    Set<Integer> left = before(given, width);
    Set<Integer> right = new TreeSet<>();
    fixed.addAll(of(join.left(), left));
    left.addAll(before(fixed, width));
    if (inner) {
      given.stream().filter(place -> place >= width).forEach(place -> right.add(place - width));
    }
    join.keys().stream()
        .filter(key -> left.contains(key.left()))
        .forEach(k -> right.add(k.right()));
    // Rows that are padded differ from those that are not, unless the given columns decide which.
    boolean paddedAlike =
        join.kind() == Plan.Join.Kind.LEFT
            && join.condition() == null
            && join.keys().stream().map(Plan.Join.Key::left).allMatch(left::contains);
    if (inner || paddedAlike) {
      Set<Integer> known = of(join.right(), right);
      known.forEach(place -> fixed.add(width + place));
      right.addAll(known);
    }
    boolean learned = false;
    for (Plan.Join.Key key : join.keys()) {
      learned |= inner && right.contains(key.right()) && left.add(key.left());
    }
    if (learned) {
      fixed.addAll(of(join.left(), left));
    }
  }

  private static Set<Integer> before(Collection<Integer> places, int end) {
    return new TreeSet<>(new TreeSet<>(places).headSet(end));
  }

  private static boolean readsOnly(Expression expression, Set<Integer> places) {
    if (expression instanceof Expression.Call call) {
      return call.arguments().stream().allMatch(argument -> readsOnly(argument, places));
    }
    return !(expression instanceof Expression.Field field) || places.contains(field.index());
  }
}
