package io.freshet.sql.token;

import io.freshet.core.error.FreshetException;
import java.util.Locale;

/**
 * The stated limits on size and nesting. Within them, no recursion over a plan runs out of stack.
 */
public final class Limits {
  public static final int FILE_BYTES = 8 << 20;
  public static final int VIEWS = 1_000;
  public static final int QUERY_TOKENS = 100_000;
  public static final int NAME_BYTES = 63;

  /** Of parentheses, of expressions, and of views that read views. */
  public static final int NESTING = 200;

  /** Of the steps of a plan, with views, CTEs and subqueries written out. */
  public static final int PLAN_DEPTH = 250;

  public static final int PLAN_STEPS = 5_000;
  public static final int EXPRESSION_TERMS = 100_000;
  public static final int REPEATED_OPERANDS = 16;
  public static final int GROUPING_SETS = 256;

  private Limits() {}

  /** The refusal of what is past a limit; {@code what} holds a {@code %d} for that limit. */
  public static FreshetException exceeded(Place place, String what, int limit) {
    return new LimitException(place, String.format(Locale.ROOT, what, limit));
  }
}
