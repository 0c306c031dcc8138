package io.freshet.jdbc;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.value.Dialect;
import java.util.List;
import java.util.stream.Collectors;

/** Checks that a query still returns the columns that its view was planned with. */
public final class ResultColumns {
  private ResultColumns() {}

  /** Throws a {@link QueryRejectedException} unless their names and types are the same. */
  public static void requireUnchanged(
      List<Column> planned, List<Column> described, Dialect dialect) {
    String then = heading(planned, dialect);
    String now = heading(described, dialect);
    if (!now.equals(then)) {
      throw new QueryRejectedException(
          "the query now returns (%s), and not (%s)".formatted(now, then),
          "Apply the views file again.",
          -1,
          null);
    }
  }

  private static String heading(List<Column> columns, Dialect dialect) {
    return columns.stream()
        .map(column -> dialect.quote(column.name()) + " " + column.type().sql())
        .collect(Collectors.joining(", "));
  }
}
