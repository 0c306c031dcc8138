package io.freshet.core.target;

/**
 * How far a target has come.
 *
 * @param pipelineId the random id of the pipeline whose log this speaks of
 * @param offset where in the deltas log to read on
 * @param epoch the last whole epoch that was applied; 0 before the first
 * @param position the source position of that epoch, as {@link Position#order}
 */
public record Checkpoint(String pipelineId, long offset, long epoch, long position) {}
