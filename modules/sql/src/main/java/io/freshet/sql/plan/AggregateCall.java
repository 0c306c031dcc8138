package io.freshet.sql.plan;

import io.freshet.core.value.Type;
import java.util.List;

/**
 * One aggregate over a group. Its arguments are columns of the input, already of the types that the
 * function takes.
 *
 * @param filter the place of a boolean column that must be true for a row to count, or -1
 * @param order the ORDER BY inside the call or in WITHIN GROUP; may be empty
 * @param constants the direct arguments of an ordered-set aggregate, such as the fraction
 */
public record AggregateCall(
    Kind kind,
    List<Integer> arguments,
    boolean distinct,
    int filter,
    List<SortKey> order,
    List<Expression.Literal> constants,
    Type type) {

  /** The aggregates. COUNT without arguments is COUNT(*). */
  public enum Kind {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    VAR_POP,
    VAR_SAMP,
    STDDEV_POP,
    STDDEV_SAMP,
    BOOL_AND,
    BOOL_OR,
    STRING_AGG,
    ARRAY_AGG,
    JSON_AGG,
    JSONB_AGG,
    JSON_OBJECT_AGG,
    JSONB_OBJECT_AGG,
    PERCENTILE_CONT,
    PERCENTILE_DISC,
    MODE,
    /** The value of the one row of a scalar subquery. NULL unless there is just one. */
    SINGLE_VALUE;

    /** Whether it takes its values in an order, so that all of them must be kept. */
    public boolean isOrdered() {
      return switch (this) {
        case STRING_AGG,
            ARRAY_AGG,
            JSON_AGG,
            JSONB_AGG,
            JSON_OBJECT_AGG,
            JSONB_OBJECT_AGG,
            PERCENTILE_CONT,
            PERCENTILE_DISC,
            MODE ->
            true;
        default -> false;
      };
    }
  }
}
