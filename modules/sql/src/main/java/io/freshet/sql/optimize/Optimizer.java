package io.freshet.sql.optimize;

import io.freshet.sql.plan.Plan;

/**
 * Rewrites a plan into one with the same types and rows that is cheaper to keep. Where SQL leaves
 * ties open, it may break them differently.
 *
 * <p>Every pass holds to two rules. An expression that can fail meets no row that it did not meet
 * before, unless it links two inputs: then it meets all rows of its own, as a hash join's key does
 * in PostgreSQL. And copies of a node that breaks ties stay equal, so that they break them alike.
 */
public final class Optimizer {
  /** A round pushes the filters that kept the next step from its cross product. */
  private static final int LINKING_ROUNDS = 8;

  private Optimizer() {}

  public static Plan optimize(Plan plan) {
    Plan result = OrderJoins.apply(PushFilters.apply(MergeProjections.apply(plan)));
    for (int round = 0; round < LINKING_ROUNDS; round++) {
      Plan linked = LinkCrossProducts.apply(result);
      if (linked.equals(result)) {
        break;
      }
      result = OrderJoins.apply(PushFilters.apply(linked));
    }
    result = ExtractKeys.apply(result);
    result = KeyArrayJoins.apply(result);
    result = BoundJoins.apply(result);
    result = LimitRanks.apply(result);
    result = PruneColumns.apply(result);
    result = SumBeforeJoins.apply(MergeProjections.apply(result));
    return MergeProjections.apply(result);
  }
}
