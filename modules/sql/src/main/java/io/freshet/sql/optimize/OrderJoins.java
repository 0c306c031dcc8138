package io.freshet.sql.optimize;

import io.freshet.sql.function.Functions;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;

/**
 * Builds each run of inner joins anew, with keys. A join stores both its inputs, so the aim is
 * inputs that are small and seldom stored again. A plan must not change with the data, so it goes
 * by keys and not by statistics: the tips of a snowflake are looked up first, and cross products
 * come last.
 */
final class OrderJoins {
  /** How two parts are linked, from best to worst. */
  private enum Link {
    /** Each row of one finds at most one of the other, which is linked to nothing else. */
    TIP,
    LOOKUP,
    KEY,
    /** A key that can fail, which should meet as few rows as possible. */
    RISKY_KEY,
    CONDITION
  }

  /** Some inputs, joined. {@code columns} holds the number that each has within the run. */
  private record Part(Plan plan, List<Integer> columns, List<Set<Integer>> keys, boolean filtered) {
    Part(Plan plan, List<Integer> columns, boolean filtered) {
      this(plan, columns, UniqueKeys.candidates(plan), filtered);
    }
  }

  private final List<Part> parts = new ArrayList<>();
  private final List<Expression> conjuncts = new ArrayList<>();
  private int numbered;

  private OrderJoins() {}

  static Plan apply(Plan plan) {
    if (!isRun(plan)) {
      return Plans.mapInputs(plan, OrderJoins::apply);
    }
    OrderJoins run = new OrderJoins();
    List<Expression> output = run.gather(plan);
    run.filterByImplications();
    while (run.parts.size() > 1) {
      run.joinBestPair();
    }
    Part whole = run.parts.get(0);
    return Plans.project(whole.plan(), Expressions.move(output, whole.columns()::indexOf));
  }

  private static boolean isRun(Plan node) {
    if (node instanceof Plan.Filter filter) {
      return isRun(filter.input());
    } else if (node instanceof Plan.Project project) {
      return project.expressions().stream().allMatch(Field.class::isInstance)
          && isRun(project.input());
    }
    return node instanceof Plan.Join join && join.kind() == Plan.Join.Kind.INNER;
  }

  /** Collects the parts and conjuncts below a node, and gives a numbered field for each column. */
  private List<Expression> gather(Plan node) {
    if (!isRun(node)) {
      int start = numbered;
      numbered += node.types().size();
      parts.add(new Part(apply(node), Plans.range(start, numbered), isFiltered(node)));
      return Expressions.move(Plans.columns(node), place -> start + place);
    }
    List<Expression> fields = new ArrayList<>();
    node.inputs().forEach(input -> fields.addAll(gather(input)));
    IntUnaryOperator number = place -> ((Field) fields.get(place)).index();
    if (node instanceof Plan.Project project) {
      return Expressions.move(project.expressions(), number);
    }
    conjuncts.addAll(
        Expressions.move(
            node instanceof Plan.Filter filter
                ? Conditions.conjuncts(filter.condition())
                : Conditions.conjuncts((Plan.Join) node),
            number));
    return fields;
  }

  private static boolean isFiltered(Plan node) {
    return node instanceof Plan.Filter || node.inputs().stream().anyMatch(OrderJoins::isFiltered);
  }

  private void filterByImplications() {
    parts.replaceAll(
        part -> {
          int start = part.columns().isEmpty() ? 0 : part.columns().get(0);
          List<Expression> implied =
              conjuncts.stream()
                  .flatMap(
                      each ->
                          Conditions.implied(each, start, start + part.columns().size()).stream())
                  .toList();
          return new Part(
              Conditions.filter(part.plan(), Expressions.move(implied, place -> place - start)),
              part.columns(),
              part.keys(),
              part.filtered() || !implied.isEmpty());
        });
  }

  private void joinBestPair() {
    int[] partOf = new int[numbered];
    for (int i = 0; i < parts.size(); i++) {
      for (int column : parts.get(i).columns()) {
        partOf[column] = i;
      }
    }
    // For each part, the conjuncts that link it with just one other.
    List<Map<Integer, List<Expression>>> links = new ArrayList<>();
    parts.forEach(part -> links.add(new TreeMap<>()));
    for (Expression conjunct : conjuncts) {
      int[] read = Expressions.fields(conjunct).stream().map(c -> partOf[c]).distinct().toArray();
      for (int i = 0; i < 2 && read.length == 2; i++) {
        links.get(read[i]).computeIfAbsent(read[1 - i], other -> new ArrayList<>()).add(conjunct);
      }
    }
    int first = 0;
    int second = 1;
    int best = Integer.MAX_VALUE;
    for (int i = 0; i < parts.size(); i++) {
      Part part = parts.get(i);
      for (Map.Entry<Integer, List<Expression>> other : links.get(i).entrySet()) {
        Link link = link(parts.get(other.getKey()), part, other.getValue(), links.get(i).size());
        int rank = 2 * link.compareTo(Link.TIP) + (part.filtered() ? 0 : 1);
        if (rank < best) {
          best = rank;
          first = Math.min(i, other.getKey());
          second = Math.max(i, other.getKey());
        }
      }
    }
    Part right = parts.remove(second);
    parts.set(first, join(parts.get(first), right));
  }

  private static Link link(Part from, Part to, List<Expression> between, int neighbours) {
    List<Equality> equalities =
        between.stream().flatMap(each -> equality(each, from, to).stream()).toList();
    if (equalities.isEmpty()) {
      return Link.CONDITION;
    }
    if (equalities.stream()
        .anyMatch(each -> Functions.canFail(each.left()) || Functions.canFail(each.right()))) {
      return Link.RISKY_KEY;
    }
    Set<Integer> fixed = new HashSet<>();
    for (Equality equality : equalities) {
      UniqueKeys.source(equality.right()).ifPresent(c -> fixed.add(to.columns().indexOf(c)));
    }
    if (to.keys().stream().noneMatch(fixed::containsAll)) {
      return Link.KEY;
    }
    return neighbours == 1 ? Link.TIP : Link.LOOKUP;
  }

  private static Optional<Equality> equality(Expression conjunct, Part left, Part right) {
    return Equality.of(conjunct, left.columns()::contains, right.columns()::contains);
  }

  /** Risky conjuncts wait for the last join, unless a risky key needs them as its guards. */
  private Part join(Part left, Part right) {
    List<Integer> columns = Plans.concat(left.columns(), right.columns());
    List<Equality> equalities =
        conjuncts.stream().flatMap(each -> equality(each, left, right).stream()).toList();
    boolean guardsLeft = equalities.stream().anyMatch(each -> Functions.canFail(each.left()));
    boolean guardsRight = equalities.stream().anyMatch(each -> Functions.canFail(each.right()));
    List<Expression> taken =
        conjuncts.stream()
            .filter(each -> reads(each, columns))
            .filter(
                each ->
                    parts.size() == 1
                        || !Functions.canFail(each)
                        || equality(each, left, right).isPresent()
                        || (guardsLeft && reads(each, left.columns()))
                        || (guardsRight && reads(each, right.columns())))
            .toList();
    conjuncts.removeAll(taken);
    return new Part(
        ExtractKeys.join(
            Plan.Join.Kind.INNER,
            left.plan(),
            right.plan(),
            Expressions.move(taken, columns::indexOf)),
        columns,
        left.filtered() || right.filtered());
  }

  private static boolean reads(Expression conjunct, List<Integer> columns) {
    return Expressions.fields(conjunct).stream().allMatch(columns::contains);
  }
}
