package io.freshet.log.definition;

import java.util.List;

/**
 * The tables and generations that a pipeline keeps.
 *
 * @param pipelineId random, and fixed for the life of the pipeline's topics
 * @param lastId the greatest id that a table or a generation has ever had
 */
public record Definition(
    String pipelineId,
    int partitions,
    long lastId,
    List<MirroredTable> tables,
    List<PlannedGeneration> generations) {}
