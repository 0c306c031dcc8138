package io.freshet.pipeline.peers;

import io.freshet.core.source.Position;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the sink asks of capture. Arguments and results cross Kafka as JSON. */
public interface CaptureDesk {
  /**
   * How the groups' sources stand.
   *
   * @param changed by group, the position of the last change to what it watches
   * @param results by log, where the last frame of its last result starts
   */
  record Report(String pipelineId, Map<Long, Long> changed, Map<String, Long> results) {}

  Report report();

  /**
   * Names the present, and has an epoch end there in every log. Null if it cannot yet for this
   * group.
   */
  @Nullable Position mark(long group);

  /** Starts new generations in place of these, which a target cannot follow. */
  void refill(String pipelineId, Set<Long> generations) throws InterruptedException;

  /**
   * Sees to it that a complete group's log has a result.
   *
   * @return where its last frame starts; null if the group is no longer as the order has it
   */
  @Nullable Long produce(Order order) throws InterruptedException;
}
