package io.freshet.log.definition;

import io.freshet.core.catalog.Table;
import java.util.List;

/**
 * One load of a table, and the changes after it. Loading a table again gives it a new id.
 *
 * @param retired its columns that were dropped or rewritten while no view read them. They keep
 *     their places in its rows, but their values mean nothing.
 */
public record MirroredTable(long id, Table table, List<String> retired) {
  public MirroredTable(long id, Table table) {
    this(id, table, List.of());
  }

  /** The table as the source is asked for it. */
  public Table streamed() {
    return table.keeping(column -> !retired.contains(column));
  }
}
