package io.freshet.sql.plan;

import java.util.Set;

/** The names of the calls that compare two values. */
public final class Operators {
  public static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");
  public static final Set<String> INEQUALITIES = Set.of("<", "<=", ">", ">=");

  private Operators() {}

  /** The comparison that says the same once its two sides have changed places. */
  public static String swapped(String comparison) {
    return switch (comparison) {
      case "<" -> ">";
      case "<=" -> ">=";
      case ">" -> "<";
      case ">=" -> "<=";
      case "=", "<>" -> comparison;
      default -> throw new IllegalArgumentException("not a comparison: " + comparison);
    };
  }

  /** Whether a call only compares its arguments, and so treats 1.0 and 1.00 alike. */
  public static boolean onlyCompares(String name) {
    return COMPARISONS.contains(name)
        || name.equals(Expression.Call.IN)
        || name.equals(Expression.Call.IS_NOT_DISTINCT);
  }
}
