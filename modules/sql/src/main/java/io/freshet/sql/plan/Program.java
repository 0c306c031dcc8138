package io.freshet.sql.plan;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * All that is needed to compute a view without asking the source anything.
 *
 * @param timeZone the source's, as {@link Catalog#timeZone} names it
 */
public record Program(Plan plan, String timeZone) {
  /** The distinct leaves of the plan. */
  public List<Plan.Leaf> leaves() {
    Set<Plan.Leaf> leaves = new LinkedHashSet<>();
    collectLeaves(plan, leaves);
    return List.copyOf(leaves);
  }

  private static void collectLeaves(Plan node, Set<Plan.Leaf> leaves) {
    if (node instanceof Plan.Leaf leaf) {
      leaves.add(leaf);
    }
    node.inputs().forEach(input -> collectLeaves(input, leaves));
  }
}
