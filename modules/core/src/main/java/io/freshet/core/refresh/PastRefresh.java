package io.freshet.core.refresh;

import io.freshet.core.target.Written;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RefreshRecord} as it is read back from a target's history.
 *
 * @param error why the table was left as it was, if it was
 */
public record PastRefresh(
    String reason, Instant startedAt, Instant finishedAt, Written rows, @Nullable String error) {}
