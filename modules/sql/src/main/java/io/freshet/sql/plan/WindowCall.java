package io.freshet.sql.plan;

import io.freshet.core.value.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One window function.
 *
 * @param arguments columns of the input: for LAG, the value, then perhaps the offset and default
 * @param aggregate what {@link Kind#AGGREGATE} computes over the frame
 */
public record WindowCall(
    Kind kind, List<Integer> arguments, @Nullable AggregateCall aggregate, Frame frame, Type type) {

  /** The window functions. */
  public enum Kind {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    PERCENT_RANK,
    CUME_DIST,
    NTILE,
    LAG,
    LEAD,
    FIRST_VALUE,
    LAST_VALUE,
    NTH_VALUE,
    AGGREGATE
  }

  /**
   * The rows around the current one. An offset is negative for PRECEDING, zero for CURRENT ROW and
   * null for UNBOUNDED.
   *
   * @param peers whether offsets count groups of peers (GROUPS, and RANGE without a distance)
   *     instead of rows
   */
  public record Frame(boolean peers, @Nullable Long start, @Nullable Long end) {
    public static final Frame DEFAULT = new Frame(true, null, 0L);
  }
}
