package io.freshet.log.definition;

import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A generation, and how it is computed.
 *
 * @param group the id of its refresh group
 * @param deferred whether that group's log may leave out the epochs that mean nothing to it
 * @param program the plan, as JSON; for a complete view, the query
 * @param planHash differs whenever state that one plan wrote could mislead the other
 * @param tables the ids of the mirrored tables that it reads
 * @param error why the view cannot be kept at all; its program then gives no rows
 */
public record PlannedGeneration(
    Generation generation,
    long group,
    boolean deferred,
    String program,
    String planHash,
    List<Long> tables,
    @Nullable String error) {

  public long id() {
    return generation.id();
  }

  public ViewName view() {
    return generation.table().name();
  }
}
