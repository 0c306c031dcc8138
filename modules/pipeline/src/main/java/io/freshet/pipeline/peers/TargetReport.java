package io.freshet.pipeline.peers;

import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.core.target.Written;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How one target stands.
 *
 * @param settled the {@link #fingerprint} of the definition whose writers run
 * @param records those of all views, as of that definition's start
 * @param troubles the faults that are being retried
 * @param away whether it has been failing for so long that commands do not wait for it
 */
public record TargetReport(
    String label,
    int settled,
    List<OfGroup> groups,
    List<ViewRecord> records,
    List<String> troubles,
    boolean away) {
  /**
   * One group in it, once its checkpoint has been read.
   *
   * @param views by the id of the generation that is assigned
   * @param failures how many refreshes in a row have failed
   * @param hasRefreshed whether it has finished a refresh since its writer started
   */
  public record OfGroup(
      Checkpoint checkpoint,
      Map<Long, OfView> views,
      @Nullable Instant nextRefresh,
      int failures,
      boolean hasRefreshed) {}

  /**
   * One view in it.
   *
   * @param rows since its writer started
   */
  public record OfView(ViewState state, @Nullable ViewRecord record, Written rows) {}

  /** Differs between two definitions if their writers do. */
  public static int fingerprint(Definition definition) {
    return (definition.pipelineId()
            + definition.groups()
            + definition.generations().stream().map(PlannedGeneration::id).toList())
        .hashCode();
  }

  public Optional<OfGroup> group(Definition definition, long id) {
    return groups.stream()
        .filter(
            group ->
                group.checkpoint().group() == id
                    && group.checkpoint().pipelineId().equals(definition.pipelineId()))
        .findAny();
  }
}
