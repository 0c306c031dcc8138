package io.freshet.topology.dataflow;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import io.freshet.topology.operator.Operators;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A plan, compiled. Nodes are numbered as the plan alone decides, so all tasks number them alike.
 */
final class Graph {
  private final ExpressionCompiler compiler;
  private final Map<Plan, Node> byPlan = new HashMap<>();
  private final List<Node> nodes = new ArrayList<>();
  private final Map<Plan.Leaf, Node> leaves = new LinkedHashMap<>();
  private final Node root;

  Graph(Program program) {
    if (!Comparisons.libraryVersions(program.plan()).containsAll(program.libraries())) {
      throw new FreshetException(
          ErrorCode.VIEW_FAILED,
          "its state is sorted by "
              + String.join(" and ", program.libraries())
              + ", which has changed",
          "It is filled again.");
    }
    this.compiler = new ExpressionCompiler(program.timeZone());
    this.root = compile(program.runnable());
  }

  ExpressionCompiler compiler() {
    return compiler;
  }

  List<Node> nodes() {
    return nodes;
  }

  Map<Plan.Leaf, Node> leaves() {
    return leaves;
  }

  Node root() {
    return root;
  }

  private Node compile(Plan plan) {
    Node known = byPlan.get(plan);
    if (known != null) {
      return known;
    }
    List<Node> inputs = plan.inputs().stream().map(this::compile).toList();
    boolean linear =
        plan instanceof Plan.Leaf
            || plan instanceof Plan.Filter
            || plan instanceof Plan.Project
            || plan instanceof Plan.Union;
    int below = inputs.stream().mapToInt(input -> input.level).max().orElse(0);
    Node node =
        new Node(
            nodes.size(),
            linear ? below : below + 1,
            linear ? null : Operators.create(plan, compiler),
            Transform.of(plan, compiler));
    for (int input = 0; input < inputs.size(); input++) {
      inputs.get(input).consumers.add(new Node.Edge(node, input));
    }
    nodes.add(node);
    byPlan.put(plan, node);
    if (plan instanceof Plan.Leaf leaf) {
      leaves.put(leaf, node);
    }
    return node;
  }
}
