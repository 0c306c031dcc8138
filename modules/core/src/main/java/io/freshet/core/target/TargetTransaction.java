package io.freshet.core.target;

import io.freshet.core.row.WeightedRow;
import java.util.List;

/**
 * One atomic write to a target. Closing it before {@link #commit} rolls it back. A method that
 * touches a view's table throws {@link ViewRefusedException} if that table alone is at fault; the
 * transaction is then good for nothing but closing.
 */
public interface TargetTransaction extends AutoCloseable {
  /** Remembers a generation from now on. */
  void track(Generation generation);

  /** Forgets a generation and its staged rows. The view's table stays. */
  void forget(Generation generation);

  /** Adds deltas to those that wait, out of sight, for {@link #publish} or {@link #applyStaged}. */
  void stage(Generation generation, List<WeightedRow> deltas);

  /**
   * Makes the table hold just the sum of the staged deltas, and empties the staging. It creates or
   * reshapes the table as needed, and writes only the difference where the shape is the same.
   */
  void publish(Generation generation);

  /** Adds the sum of the staged deltas to the table, and empties the staging. */
  void applyStaged(Generation generation);

  /** Adds deltas to the table. No row comes twice. */
  void apply(Generation generation, List<WeightedRow> deltas);

  /** Writes the records of these views, in place of their earlier ones. */
  void record(List<ViewRecord> views);

  void commit();

  @Override
  void close();
}
