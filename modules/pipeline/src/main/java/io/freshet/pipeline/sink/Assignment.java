package io.freshet.pipeline.sink;

import static java.util.Objects.requireNonNull;

import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.Method;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.topic.Topics;
import java.util.List;

/** One refresh group, as its writer knows it. A change to any of this replaces the writer. */
public record Assignment(
    String pipelineId,
    long id,
    Group group,
    String topic,
    String topicId,
    List<PlannedGeneration> generations) {

  public static Assignment of(Definition definition, PlannedGroup group, Topics topics) {
    return new Assignment(
        definition.pipelineId(),
        group.id(),
        group.group(),
        topics.log(group),
        requireNonNull(definition.topicIds().get(topics.log(group))),
        definition.generationsOf(group));
  }

  public boolean isComplete() {
    return group.method() == Method.COMPLETE;
  }

  boolean hasGeneration(long generation) {
    return generations.stream().anyMatch(planned -> planned.id() == generation);
  }

  boolean hasView(ViewName view) {
    return generations.stream().anyMatch(planned -> planned.view().equals(view));
  }

  /** What a target's state means for one of the generations. */
  public ViewState stateOf(PlannedGeneration planned, TargetState target) {
    ViewRecord record = target.recordOf(planned.view()).orElse(null);
    if (record == null
        || target.generations().stream().noneMatch(tracked -> tracked.id() == planned.id())) {
      return ViewState.LOADING;
    }
    // A complete view goes on showing its last result while the next is staged.
    boolean shown =
        record.generation() == planned.id()
            && (isComplete() || target.published().contains(planned.id()));
    return shown || record.state() == ViewState.FAILED ? record.state() : ViewState.LOADING;
  }
}
