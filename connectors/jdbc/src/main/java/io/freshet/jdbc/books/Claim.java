package io.freshet.jdbc.books;

import io.freshet.core.target.ViewTable;
import io.freshet.jdbc.engine.Description;
import io.freshet.jdbc.engine.Place;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's claim to a table, and what it has built there.
 *
 * @param view the view as it was last published, also for its table of deltas
 * @param mark that of a table which we created, as {@link Description#mark}
 * @param columns the visible ones, as the catalog described them
 * @param design equal for two views just if one's table can serve the other as it is
 * @param indexes those of the views file that we created, each with a name
 * @param expired whether a table of deltas has lost entries since it was created
 */
public record Claim(
    String pipeline,
    Place place,
    Kind kind,
    ViewTable view,
    @Nullable String mark,
    List<Description.Declared> columns,
    String design,
    List<ViewTable.Index> indexes,
    boolean expired) {
  /** How a table came to be ours. */
  public enum Kind {
    CREATED,
    PREBUILT,
    DELTAS
  }

  /** Whether this is the table that was claimed, and not another of its name. */
  public boolean covers(Description table) {
    return table.isTable() && (mark == null || mark.equals(table.mark()));
  }

  public Claim afterExpiry() {
    return new Claim(pipeline, place, kind, view, mark, columns, design, indexes, true);
  }
}
