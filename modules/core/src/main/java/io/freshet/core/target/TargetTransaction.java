package io.freshet.core.target;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.refresh.RefreshRecord;
import io.freshet.core.row.WeightedRow;
import java.time.Instant;
import java.util.List;

/**
 * One atomic write to a target. Closing it before {@link #commit} rolls it back. A method that
 * touches a view's table throws {@link ViewRefusedException} if that table alone is at fault; the
 * transaction is then good for nothing but closing.
 *
 * <p>Where a view keeps its deltas, each change to its table is also written to the table of
 * deltas, with the new checkpoint's epoch and the given commit time.
 */
public interface TargetTransaction extends AutoCloseable {
  /** Remembers a generation as one of this group's, with nothing staged and not yet published. */
  void track(Generation generation);

  /** Forgets a generation and its staged rows. The view's table stays. */
  void forget(Generation generation);

  /**
   * Adds deltas to those that wait, out of sight, for {@link #publish} or {@link #applyStaged}.
   * Like those two, it first takes in any that are staged apart, even if it is given none.
   */
  void stage(Generation generation, List<WeightedRow> deltas);

  /** Stages deltas of a generation that a transaction aside is publishing, out of its way. */
  void stageApart(Generation generation, List<WeightedRow> deltas);

  /**
   * Makes a transaction aside an ordinary one, which leaves the checkpoint where it is.
   *
   * @throws FreshetException with {@link ErrorCode#FENCED} if the checkpoint is not there
   */
  void join(Checkpoint current);

  /**
   * Makes the table hold just the sum of the staged deltas, whatever anyone has done to its rows,
   * and empties the staging. It creates or reshapes the table as needed.
   *
   * @param truncate whether to empty the table and load it, instead of writing the difference
   */
  Written publish(Generation generation, Instant committedAt, boolean truncate);

  /** Adds the sum of the staged deltas to the table, and empties the staging. */
  Written applyStaged(Generation generation, Instant committedAt);

  /** Adds deltas to the table. No row comes twice. */
  Written apply(Generation generation, List<WeightedRow> deltas, Instant committedAt);

  /** Writes the records of these views, in place of their earlier ones. */
  void record(List<ViewRecord> views);

  /** Adds to the history, and lets each of these views' oldest entries go past a bound. */
  void log(List<RefreshRecord> refreshes);

  void commit();

  @Override
  void close();
}
