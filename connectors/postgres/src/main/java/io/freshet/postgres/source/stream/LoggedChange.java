package io.freshet.postgres.source.stream;

import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import org.jspecify.annotations.Nullable;

/**
 * A change with all the columns that the log has. A value is the server's text, null, or {@link
 * Unchanged}.
 *
 * @param before null if the log has no old row
 */
public record LoggedChange(Change.Kind kind, @Nullable Row before, Row after) {
  public static final LoggedChange TRUNCATE =
      new LoggedChange(Change.Kind.TRUNCATE, null, Row.EMPTY);
}
