package io.freshet.sql.optimize;

import static java.util.Objects.requireNonNull;

import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds and walks plans. */
final class Plans {
  private Plans() {}

  /** Rewrites each node after its inputs, and equal subtrees once. */
  static Plan bottomUp(Plan root, BiFunction<Plan, Plan, Plan> fromOldAndNew) {
    Map<Plan, Plan> done = new HashMap<>();
    for (Plan node : distinctNodes(root)) {
      List<Plan> inputs = node.inputs().stream().map(in -> requireNonNull(done.get(in))).toList();
      done.put(node, fromOldAndNew.apply(node, withInputs(node, inputs)));
    }
    return requireNonNull(done.get(root));
  }

  /** Each node once, after its inputs. */
  static List<Plan> distinctNodes(Plan root) {
    Set<Plan> nodes = new LinkedHashSet<>();
    collect(root, nodes);
    return List.copyOf(nodes);
  }

  private static void collect(Plan node, Set<Plan> nodes) {
    if (!nodes.contains(node)) {
      node.inputs().forEach(input -> collect(input, nodes));
      nodes.add(node);
    }
  }

  static Plan mapInputs(Plan node, UnaryOperator<Plan> rewrite) {
    return withInputs(node, node.inputs().stream().map(rewrite).toList());
  }

  static Plan withInputs(Plan node, List<Plan> inputs) {
    if (node instanceof Plan.Leaf) {
      return node;
    }
    Plan input = inputs.get(0);
    if (node instanceof Plan.Filter filter) {
      return new Plan.Filter(input, filter.condition());
    } else if (node instanceof Plan.Project project) {
      return new Plan.Project(input, project.expressions());
    } else if (node instanceof Plan.Aggregate aggregate) {
      return new Plan.Aggregate(input, aggregate.keys(), aggregate.calls());
    } else if (node instanceof Plan.Join join) {
      return new Plan.Join(join.kind(), input, inputs.get(1), join.keys(), join.condition());
    } else if (node instanceof Plan.Threshold threshold) {
      return new Plan.Threshold(input, threshold.column(), inputs.get(1));
    } else if (node instanceof Plan.Expand expand) {
      return new Plan.Expand(
          input, expand.function(), expand.arguments(), expand.columns(), expand.outer());
    } else if (node instanceof Plan.TopN top) {
      return new Plan.TopN(
          input, top.partition(), top.order(), top.offset(), top.limit(), top.withTies());
    } else if (node instanceof Plan.Window window) {
      return new Plan.Window(input, window.partition(), window.order(), window.calls());
    }
    return new Plan.Union(List.copyOf(inputs));
  }

  /** A field for each column, in a list that the caller may change. */
  static List<Expression> columns(Plan plan) {
    List<Expression> columns = new ArrayList<>();
    plan.types().forEach(type -> columns.add(new Field(columns.size(), type)));
    return columns;
  }

  static Plan project(Plan input, List<Expression> expressions) {
    return expressions.equals(columns(input))
        ? input
        : new Plan.Project(input, List.copyOf(expressions));
  }

  /** The columns at these places, in this order. */
  static Plan select(Plan input, List<Integer> places) {
    return project(input, places.stream().map(columns(input)::get).toList());
  }

  /** The distinct values of some expressions. */
  static Plan distinct(Plan input, List<Expression> values) {
    return new Plan.Aggregate(project(input, values), range(0, values.size()), List.of());
  }

  static List<Integer> range(int start, int end) {
    return IntStream.range(start, end).boxed().toList();
  }

  static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  /** Whether a join's rows hold the right input's columns. */
  static boolean pairs(Plan.Join.Kind kind) {
    return switch (kind) {
      case INNER, LEFT, FULL -> true;
      case SEMI, ANTI, MARK -> false;
    };
  }
}
