package io.freshet.core.target;

import io.freshet.core.row.WeightedRow;
import java.util.Optional;
import java.util.function.Consumer;

/** One group's tables, staging and checkpoint at one moment. It blocks no writer of rows. */
public interface TargetSnapshot extends AutoCloseable {
  /** Empty if the group has no checkpoint. */
  Optional<TargetState> state();

  /**
   * Streams the rows that a published generation's table holds, as values of the view's own types,
   * each with weight 1, and then its staged deltas.
   *
   * @throws ViewRefusedException if the table is gone or no longer has the view's columns
   */
  void read(Generation generation, Consumer<WeightedRow> rows);

  @Override
  void close();
}
