package io.freshet.core.target;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A target's record of a view.
 *
 * @param generation the one that the table shows; 0 if none of this pipeline's
 * @param epoch the one that the table shows; 0 if none
 * @param committedAt when the source committed that epoch's last transaction
 * @param refreshedAt when the target applied that epoch
 */
public record ViewRecord(
    ViewName view,
    ViewState state,
    long generation,
    long epoch,
    @Nullable Instant committedAt,
    @Nullable Instant refreshedAt,
    @Nullable String error) {}
