package io.freshet.sql.optimize;

import io.freshet.sql.plan.Plan;

/**
 * Rewrites a plan into one with the same types and rows that is cheaper to keep. Where SQL leaves
 * ties open, it may break them differently.
 *
 * <p>Every pass holds to two rules. An expression that can fail meets no row that it did not meet
 * before, save as a join's key, which PostgreSQL too computes for all rows of its side. And copies
 * of a node that breaks ties stay equal, so that they break them alike.
 */
public final class Optimizer {
  private Optimizer() {}

  public static Plan optimize(Plan plan) {
    Plan result = MergeProjections.apply(plan);
    result = PushFilters.apply(result);
    result = OrderJoins.apply(result);
    result = ExtractKeys.apply(result);
    result = LimitRanks.apply(result);
    result = PruneColumns.apply(result);
    return MergeProjections.apply(result);
  }
}
