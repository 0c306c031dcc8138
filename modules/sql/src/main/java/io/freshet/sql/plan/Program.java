package io.freshet.sql.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.freshet.core.catalog.Catalog;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * All that is needed to compute a view without asking the source anything.
 *
 * @param timeZone the source's, as {@link Catalog#timeZone} names it
 * @param libraries the versions of the collation libraries whose sort keys its state may hold
 * @param weights by name, those of the collations that were learnt from the source. They are large,
 *     so the plan's types only name them.
 */
public record Program(
    Plan plan,
    String timeZone,
    List<String> libraries,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> weights) {
  /** Gives no rows. */
  public static final Program EMPTY = new Program(new Plan.Values(List.of(), List.of()), "UTC");

  public Program {
    weights = Map.copyOf(Objects.requireNonNullElse(weights, Map.of()));
  }

  /** A program that is bound to no library. */
  public Program(Plan plan, String timeZone) {
    this(plan, timeZone, List.of(), Map.of());
  }

  /** The plan as it is run, in which each type has the weights of its collation. */
  public Plan runnable() {
    return weights.isEmpty() ? plan : new Retyping(this::withWeights).plan(plan);
  }

  private Type withWeights(Type type) {
    Collation collation = type.collation();
    String learnt = collation == null ? null : weights.get(collation.name());
    return collation == null || learnt == null
        ? type
        : type.withCollation(
            new Collation(collation.name(), Collation.Provider.WEIGHTS, learnt, false));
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
