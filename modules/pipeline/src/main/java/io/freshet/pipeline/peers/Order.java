package io.freshet.pipeline.peers;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A target's wish for a complete group's result.
 *
 * @param askedAt the time, by capture's clock, after which the queries must have begun; null if any
 *     result will do that the target lacks
 * @param readTo the offset up to which the target has the log
 * @param epoch the number for a new result
 */
public record Order(
    long group,
    String topic,
    List<Long> generations,
    String reason,
    boolean truncate,
    @Nullable Long askedAt,
    long readTo,
    long epoch) {}
