package io.freshet.core.target;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * All that a target remembers of one refresh group.
 *
 * @param generations those that it has tracked from their first delta
 * @param staged the ids of those that have rows in staging
 * @param published the ids of those that have been published since they were last tracked
 * @param views the records of all the pipeline's views, whatever their group
 */
public record TargetState(
    Checkpoint checkpoint,
    List<Generation> generations,
    Set<Long> staged,
    Set<Long> published,
    List<ViewRecord> views) {

  public Optional<ViewRecord> recordOf(ViewName view) {
    return views.stream().filter(record -> record.view().equals(view)).findAny();
  }
}
