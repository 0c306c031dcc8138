package io.freshet.core.refresh;

import io.freshet.core.target.ViewName;
import io.freshet.core.target.Written;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One view's part in one refresh or fill.
 *
 * @param computeTime spent until the rows were in the log: the source's query, or the fill
 * @param stageTime spent writing rows to the target's staging
 * @param applyTime spent changing the view's table
 * @param error why the table was left as it was, if it was
 */
public record RefreshRecord(
    ViewName view,
    Group group,
    String reason,
    Instant startedAt,
    Instant finishedAt,
    Written rows,
    Duration computeTime,
    Duration stageTime,
    Duration applyTime,
    @Nullable String error) {}
