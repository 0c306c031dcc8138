package io.freshet.sql.importing;

import io.freshet.core.target.ViewName;
import java.util.List;
import java.util.stream.Collectors;

/**
 * One of the source's materialized views, as a views file defines it.
 *
 * @param reasons why it is not fast; empty if it is
 * @param sql its statement and those of its indexes, after the reasons as a comment
 */
public record ImportedView(ViewName name, List<String> reasons, String sql) {
  /** The text of a file that holds them all. */
  public static String file(List<ImportedView> views) {
    return views.stream().map(ImportedView::sql).collect(Collectors.joining("\n"));
  }
}
