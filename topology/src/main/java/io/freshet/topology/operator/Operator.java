package io.freshet.topology.operator;

import io.freshet.core.row.WeightedRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node of a dataflow that keeps state or may have much work to do. Each partition has one, with a
 * store of its own.
 *
 * <p>After {@link #save}, all that it remembers is in that store or in a {@link Remainder}: it may
 * be built anew then. Its input never deletes a row more often than it has inserted it, and its
 * output must keep that rule after every call. The output need be right only when an epoch ends,
 * and must not depend on how the input was cut into batches.
 */
public interface Operator {
  /** Which partition's operator needs a row of an input. */
  Routing routing(int input);

  /**
   * Takes in a batch, or as much of it as the fuel allows, but always makes some progress.
   *
   * @param input the place of the input among the plan node's
   * @param cursor null, or that of the remainder which this call continues
   * @return what is left to do; it comes back before any other batch of any input
   */
  @Nullable Remainder apply(
      int input, List<WeightedRow> batch, byte @Nullable [] cursor, OperatorContext context);

  /**
   * Emits what was held back. It is called when an epoch that brought input ends, once for an
   * operator that has had none, and perhaps at other epochs' ends.
   *
   * @return false if the fuel ran out, to be called again before any more input
   */
  default boolean endEpoch(OperatorContext context) {
    return true;
  }

  /** Whether equal rows in a batch cost it no more than summing them first would. */
  default boolean sumsItsInput() {
    return false;
  }

  /** About how much heap the changes take that it has neither stored nor emitted yet. */
  default long heldBytes() {
    return 0;
  }

  /** Stores and emits those changes, whatever the fuel. The end of an epoch does so too. */
  default void save(OperatorContext context) {}
}
