package io.freshet.log.definition;

import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.Method;
import java.util.List;

/**
 * A refresh group. It has a log of its own, which its id names.
 *
 * @param watched the ids of the watched tables whose changes make it stale; empty if nothing tells
 */
public record PlannedGroup(long id, Group group, List<Long> watched) {
  /** The id of {@link Group#DEFAULT}. */
  public static final long DEFAULT_ID = 0;

  public boolean isComplete() {
    return group.method() == Method.COMPLETE;
  }

  public boolean isDeferred() {
    return group.timing().isDeferred();
  }
}
