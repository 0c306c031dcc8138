package io.freshet.topology.dataflow;

import io.freshet.topology.operator.Operator;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node of a {@link Graph}. Filters, projections and unions run wherever their input is made; an
 * operator runs in the partition that its routing picks.
 */
final class Node {
  /** One input of another node. */
  record Edge(Node target, int input) {}

  final int id;

  /** The greatest number of operators on a path from a leaf to here, this node included. */
  final int level;

  final @Nullable Operator operator;
  final Transform transform;
  final List<Edge> consumers = new ArrayList<>();

  Node(int id, int level, @Nullable Operator operator, Transform transform) {
    this.id = id;
    this.level = level;
    this.operator = operator;
    this.transform = transform;
  }
}
