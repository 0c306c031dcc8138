package io.freshet.topology.operator.state;

import io.freshet.topology.operator.OperatorContext;

/** The fuel of one call, with a limit on the work in memory too, which burns none. */
public final class Pace {
  private static final long MOST_STEPS = 500_000;

  private final OperatorContext context;
  private long steps;

  public Pace(OperatorContext context) {
    this.context = context;
  }

  /** Counts small steps that were taken, and returns whether there is time for more. */
  public boolean allowsMoreAfter(int taken) {
    steps += taken;
    return steps < MOST_STEPS && context.hasFuel();
  }
}
