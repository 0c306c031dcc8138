package io.freshet.pipeline.observe;

import io.freshet.core.catalog.TableName;
import io.freshet.core.target.Written;
import io.freshet.pipeline.status.Status;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's status, with its flow and its counts. A count starts anew with what it counts: a
 * table's load, or a view's writer.
 *
 * @param views in the order of the status
 * @param backlog the changes that capture has written, and that some view which follows every
 *     commit does not show in some target; null if no target has told of such a view
 */
public record Figures(
    Status status, List<OfTable> tables, List<OfView> views, @Nullable Long backlog) {
  /**
   * One captured table.
   *
   * @param changes null if it is only watched, so that its changes are not kept
   * @param stateBytes its mirror's; null if it has none, or no process has measured it
   */
  public record OfTable(TableName name, @Nullable Long changes, @Nullable Long stateBytes) {}

  /**
   * One view.
   *
   * @param tables the captured ones that it reads or watches
   * @param rows what was done to its table, by the target's label
   * @param stateBytes its operators'; null unless it is fast and some process has measured it
   */
  public record OfView(
      Status.View status,
      List<TableName> tables,
      Map<String, Written> rows,
      @Nullable Long stateBytes) {}
}
