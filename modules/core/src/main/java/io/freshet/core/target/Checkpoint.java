package io.freshet.core.target;

import io.freshet.core.source.Position;

/**
 * How far one refresh group has come in a target.
 *
 * @param pipelineId the random id of the pipeline whose log this speaks of
 * @param group the group's id, which is unique within that pipeline
 * @param offset where in the group's log to read on
 * @param epoch the last whole epoch that was applied; 0 before the first
 * @param position the source position of that epoch, as {@link Position#order}
 */
public record Checkpoint(String pipelineId, long group, long offset, long epoch, long position) {
  /** That of a group which has applied nothing yet. */
  public static Checkpoint startingAt(String pipelineId, long group, long offset) {
    return new Checkpoint(pipelineId, group, offset, 0, Long.MIN_VALUE);
  }

  public Checkpoint movedTo(long offset, long epoch, long position) {
    return new Checkpoint(pipelineId, group, offset, epoch, position);
  }
}
