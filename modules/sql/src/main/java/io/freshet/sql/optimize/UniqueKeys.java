package io.freshet.sql.optimize;

import static io.freshet.sql.optimize.Expressions.isCall;

import io.freshet.core.value.Type;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Finds columns in which no two rows of a plan agree, NULLs counting as equal. */
public final class UniqueKeys {
  /** Joins multiply the candidates; the smallest few are enough. */
  private static final int MOST_CANDIDATES = 8;

  private static final List<Type.Kind> WIDENING =
      List.of(Type.Kind.SMALLINT, Type.Kind.INTEGER, Type.Kind.BIGINT, Type.Kind.NUMERIC);

  private UniqueKeys() {}

  /** The places of a key, by preference a short one without NULLs; empty if none is certain. */
  public static List<Integer> of(Plan plan) {
    Set<Integer> notNull = NonNullColumns.of(plan);
    return candidates(plan).stream()
        .min(Comparator.comparing(key -> !notNull.containsAll(key)))
        .orElse(Set.of())
        .stream()
        .sorted()
        .toList();
  }

  /** Keys, shortest first. The empty key says that there is one row at most. */
  public static List<Set<Integer>> candidates(Plan plan) {
    List<Set<Integer>> found = new ArrayList<>(derive(plan));
    found.sort(Comparator.comparingInt(Set::size));
    List<Set<Integer>> minimal = new ArrayList<>();
    for (Set<Integer> key : found) {
      if (minimal.size() < MOST_CANDIDATES && minimal.stream().noneMatch(key::containsAll)) {
        minimal.add(key);
      }
    }
    return minimal;
  }

  /** Whether no left row of a join has two matches. */
  public static boolean matchesOneAtMost(Plan.Join join) {
    return covers(join, Plan.Join.Key::right, candidates(join.right()));
  }

  /** The column whose values an expression passes on, keeping different ones different. */
  static OptionalInt source(Expression expression) {
    if (expression instanceof Field field) {
      return OptionalInt.of(field.index());
    }
    if (isCall(expression, Call.CAST) && expression.type().modifiers().isEmpty()) {
      Expression argument = Expressions.arguments(expression).get(0);
      Type.Kind from = argument.type().kind();
      Type.Kind to = expression.type().kind();
      if ((WIDENING.contains(from) && WIDENING.indexOf(from) <= WIDENING.indexOf(to))
          || ((from == Type.Kind.VARCHAR || from == Type.Kind.TEXT) && to == Type.Kind.TEXT)) {
        return source(argument);
      }
    }
    return OptionalInt.empty();
  }

  private static List<Set<Integer>> derive(Plan plan) {
    if (plan instanceof Plan.Scan scan) {
      return scan.key().isEmpty() ? List.of() : List.of(new TreeSet<>(scan.key()));
    } else if (plan instanceof Plan.Leaf) {
      boolean single = !(plan instanceof Plan.Values values) || values.rows().size() <= 1;
      return single ? List.of(Set.of()) : List.of();
    } else if (plan instanceof Plan.Union) {
      return List.of();
    } else if (plan instanceof Plan.Join join) {
      return ofJoin(join);
    }
    Plan input = plan.inputs().get(0);
    List<Set<Integer>> keys = candidates(input);
    if (plan instanceof Plan.Project project) {
      return renamed(
          keys, project.expressions().stream().map(each -> source(each).orElse(-1)).toList());
    } else if (plan instanceof Plan.Aggregate aggregate) {
      Set<Integer> group = new TreeSet<>(Plans.range(0, aggregate.keys().size()));
      return Plans.concat(renamed(keys, aggregate.keys()), List.of(group));
    } else if (plan instanceof Plan.Expand) {
      Set<Integer> number = Set.of(plan.types().size() - 1);
      return keys.stream().map(key -> union(key, number)).toList();
    } else if (plan instanceof Plan.TopN top && top.limit() == 1 && !top.withTies()) {
      keys.add(0, new TreeSet<>(top.partition()));
    } else if (plan instanceof Plan.Window window) {
      for (int i = 0; i < window.calls().size(); i++) {
        if (window.calls().get(i).kind() == WindowCall.Kind.ROW_NUMBER) {
          keys.add(union(window.partition(), Set.of(input.types().size() + i)));
        }
      }
    }
    return keys;
  }

  private static List<Set<Integer>> ofJoin(Plan.Join join) {
    if (join.kind() == Plan.Join.Kind.FULL) {
      return List.of();
    }
    List<Set<Integer>> left = candidates(join.left());
    if (!Plans.pairs(join.kind())) {
      return left;
    }
    int width = join.left().types().size();
    boolean inner = join.kind() == Plan.Join.Kind.INNER;
    List<Set<Integer>> right = candidates(join.right());
    List<Set<Integer>> keys = new ArrayList<>();
    if (covers(join, Plan.Join.Key::right, right)) {
      keys.addAll(left);
    }
    for (Set<Integer> key : right) {
      Set<Integer> moved = new TreeSet<>(key.stream().map(place -> width + place).toList());
      if (inner && covers(join, Plan.Join.Key::left, left)) {
        keys.add(moved);
      }
      // A left row decides the right columns that it is joined on.
      Set<Integer> open = new TreeSet<>(moved);
      join.keys().forEach(each -> open.remove(width + each.right()));
      left.forEach(each -> keys.add(union(each, open)));
    }
    if (inner) {
      for (Set<Integer> key : List.copyOf(keys)) {
        Set<Integer> exchanged = new TreeSet<>(key);
        for (Plan.Join.Key pair : join.keys()) {
          if (key.contains(pair.left()) && exchanged.remove(pair.left())) {
            exchanged.add(width + pair.right());
          } else if (key.contains(width + pair.right()) && exchanged.remove(width + pair.right())) {
            exchanged.add(pair.left());
          }
        }
        keys.add(exchanged);
      }
    }
    return keys;
  }

  private static boolean covers(
      Plan.Join join, Function<Plan.Join.Key, Integer> side, List<Set<Integer>> keys) {
    return keys.stream().anyMatch(join.keys().stream().map(side).toList()::containsAll);
  }

  /** The keys that survive where column i is the input's column {@code sources.get(i)}. */
  private static List<Set<Integer>> renamed(List<Set<Integer>> keys, List<Integer> sources) {
    List<Set<Integer>> renamed = new ArrayList<>();
    for (Set<Integer> key : keys) {
      if (sources.containsAll(key)) {
        renamed.add(new TreeSet<>(key.stream().map(sources::indexOf).toList()));
        renamed.add(new TreeSet<>(key.stream().map(sources::lastIndexOf).toList()));
      }
    }
    return renamed;
  }

  private static Set<Integer> union(Collection<Integer> first, Collection<Integer> second) {
    Set<Integer> union = new TreeSet<>(first);
    union.addAll(second);
    return union;
  }
}
