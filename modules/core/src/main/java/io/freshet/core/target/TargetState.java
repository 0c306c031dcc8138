package io.freshet.core.target;

import java.util.List;
import java.util.Set;

/**
 * All that a target remembers of a pipeline.
 *
 * @param generations those that it has tracked from their first delta
 * @param staged the ids of the generations that have rows in staging
 */
public record TargetState(
    Checkpoint checkpoint,
    List<Generation> generations,
    Set<Long> staged,
    List<ViewRecord> views) {}
