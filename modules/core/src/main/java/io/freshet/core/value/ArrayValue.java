package io.freshet.core.value;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A SQL array.
 *
 * @param dimensions outermost first; empty for an empty array
 * @param elements in row-major order
 */
public record ArrayValue(List<Dimension> dimensions, List<@Nullable Object> elements) {
  /** The subscripts along one axis. */
  public record Dimension(int lowerBound, int length) {}

  /** An array of one dimension that starts at 1. */
  public static ArrayValue of(List<@Nullable Object> elements) {
    return new ArrayValue(
        elements.isEmpty() ? List.of() : List.of(new Dimension(1, elements.size())), elements);
  }
}
