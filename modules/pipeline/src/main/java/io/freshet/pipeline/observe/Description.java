package io.freshet.pipeline.observe;

import io.freshet.core.refresh.PastRefresh;
import io.freshet.core.target.ViewName;
import io.freshet.sql.PlannedView;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a view is, and how it has been refreshed.
 *
 * @param planned null for a table that cannot be copied
 * @param sql its query as it was written; null likewise
 * @param refreshes the last ones, by the label of each target that has told of them in time
 */
public record Description(
    ViewName view,
    @Nullable PlannedView planned,
    @Nullable String sql,
    Map<String, List<PastRefresh>> refreshes) {}
