package io.freshet.core.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the source keeps of its log for a pipeline.
 *
 * @param heldBytes what it cannot free until the pipeline has read on; null if it frees its log by
 *     age, whoever reads it
 * @param limitBytes past which it lets the log go, and so leaves a gap; null if there is none
 * @param warnings what its owner should act on, each a sentence with the remedy
 */
public record Retention(
    @Nullable Long heldBytes, @Nullable Long limitBytes, List<String> warnings) {}
