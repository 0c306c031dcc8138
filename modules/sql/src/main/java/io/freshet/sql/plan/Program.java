package io.freshet.sql.plan;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * All that is needed to compute a view without asking the source anything.
 *
 * @param timeZone the source's, as {@link Catalog#timeZone} names it
 * @param libraries the versions of the collation libraries whose sort keys its state may hold
 */
public record Program(Plan plan, String timeZone, List<String> libraries) {
  /** Gives no rows. */
  public static final Program EMPTY = new Program(new Plan.Values(List.of(), List.of()), "UTC");

  /** A program that is bound to no library. */
  public Program(Plan plan, String timeZone) {
    this(plan, timeZone, List.of());
  }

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
