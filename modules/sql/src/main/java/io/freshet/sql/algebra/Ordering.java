package io.freshet.sql.algebra;

import io.freshet.sql.plan.Expression;
import java.util.function.UnaryOperator;

/** One expression of an ORDER BY. */
public record Ordering(Expression value, boolean descending, boolean nullsFirst) {
  public static Ordering ascending(Expression value) {
    return new Ordering(value, false, false);
  }

  public Ordering map(UnaryOperator<Expression> change) {
    return new Ordering(change.apply(value), descending, nullsFirst);
  }
}
