package io.freshet.core.target;

import java.util.List;
import java.util.Optional;

/**
 * A target, as one pipeline sees it. One thread uses it at a time. It connects again after a {@link
 * RetriableException}.
 */
public interface Target extends AutoCloseable {
  /**
   * Checks that we may create these tables and our own, and that no table of such a name belongs to
   * someone else. Changes nothing.
   */
  void check(List<ViewTable> tables);

  /** What the target remembers; empty if this pipeline's name is new to it. Changes nothing. */
  Optional<TargetState> state();

  /**
   * Starts over at a checkpoint: forgets all generations and their staged rows, and sets each
   * view's generation and epoch to 0. The views' tables stay, and stay ours.
   */
  void reset(Checkpoint start);

  /**
   * Starts a transaction that moves the checkpoint.
   *
   * @throws FreshetException with {@link ErrorCode#FENCED} if the checkpoint is not at {@code from}
   */
  TargetTransaction begin(Checkpoint from, Checkpoint to);

  @Override
  void close();
}
