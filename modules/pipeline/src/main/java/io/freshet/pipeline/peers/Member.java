package io.freshet.pipeline.peers;

import io.freshet.pipeline.capture.Loss;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One process of a pipeline, as it tells the others of itself.
 *
 * @param name its host and process id
 * @param roles those that it was given
 * @param active those of them that it plays now
 * @param tasks the topology's that it runs
 * @param standbyTasks those whose state it keeps warm
 * @param troubles the faults that it is retrying, but for those of capture and the targets
 * @param loss what its topology has found missing in Kafka
 * @param stateBytes the size of the state in its tasks, by the id of a table or a generation
 */
public record Member(
    String name,
    List<Role> roles,
    List<Role> active,
    int tasks,
    int standbyTasks,
    List<String> troubles,
    @Nullable Loss loss,
    Map<Long, Long> stateBytes) {}
