package io.freshet.topology.operator;

import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.plan.Plan;
import io.freshet.topology.operator.aggregate.AggregateOperator;
import io.freshet.topology.operator.join.JoinOperator;
import io.freshet.topology.operator.window.WindowOperator;

/** Builds the operator for a node of a plan. */
public final class Operators {
  /**
   * The version of the operators' store layouts and cursors. State that was written under another
   * must not be read.
   */
  public static final int STATE_FORMAT = 1;

  private Operators() {}

  /** Takes any node but a leaf, a Filter, a Project or a Union, which need no operator. */
  public static Operator create(Plan node, ExpressionCompiler compiler) {
    if (node instanceof Plan.Aggregate aggregate) {
      return new AggregateOperator(aggregate, compiler);
    } else if (node instanceof Plan.Join join) {
      return new JoinOperator(join, compiler);
    } else if (node instanceof Plan.Threshold threshold) {
      return new ThresholdOperator(threshold);
    } else if (node instanceof Plan.Expand expand) {
      return new ExpandOperator(expand, compiler);
    } else if (node instanceof Plan.TopN top) {
      return new TopNOperator(top);
    } else if (node instanceof Plan.Window window) {
      return new WindowOperator(window, compiler);
    }
    throw new IllegalArgumentException(node.getClass().getSimpleName() + " has no operator");
  }
}
