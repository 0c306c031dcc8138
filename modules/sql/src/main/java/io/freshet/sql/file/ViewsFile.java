package io.freshet.sql.file;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewName;
import io.freshet.core.value.Dialect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The views of a file, in its order. Their queries are not yet checked: that takes the source.
 *
 * @param notices what the user should be told about the file, a line each
 */
public record ViewsFile(List<ViewDefinition> views, List<String> notices) {

  /** The text of a file in UTF-8 or UTF-16, for {@link #parse}. */
  public static String readText(Path path) {
    return FileText.read(path);
  }

  /** As {@link #parse(String, String, Dialect)}, in PostgreSQL's dialect. */
  public static ViewsFile parse(String fileName, String text) {
    return parse(fileName, text, Dialect.POSTGRESQL);
  }

  /** Reads the text of a file; errors name the file as given here. */
  public static ViewsFile parse(String fileName, String text, Dialect dialect) {
    return new StatementReader(fileName, FileText.checked(fileName, text), dialect).file();
  }

  /** As {@link #ofQuery(String, Dialect)}, in PostgreSQL's dialect. */
  public static ViewsFile ofQuery(String sql) {
    return ofQuery(sql, Dialect.POSTGRESQL);
  }

  /** A file of one view, named {@code query}. */
  public static ViewsFile ofQuery(String sql, Dialect dialect) {
    return new StatementReader("query", FileText.checked("query", sql), dialect).loneQuery();
  }

  /**
   * The file without some views, and perhaps with none left. The others keep the method and the
   * timing that those stated for their group. A name that the file lacks changes nothing.
   *
   * @throws FreshetException if a view that stays names one of them
   */
  public ViewsFile without(Set<ViewName> names) {
    List<ViewDefinition> kept = new ArrayList<>();
    List<ViewDefinition> dropped = new ArrayList<>();
    for (ViewDefinition view : views) {
      if (names.stream().anyMatch(name -> view.isNamed(name.schema(), name.name()))) {
        dropped.add(view);
      } else {
        dropped.forEach(gone -> requireUnused(gone, view));
        kept.add(view);
      }
    }
    return new ViewsFile(List.copyOf(kept), notices);
  }

  private static void requireUnused(ViewDefinition gone, ViewDefinition reader) {
    if (Stream.concat(reader.outline().tables().stream(), reader.refresh().watched().stream())
        .anyMatch(table -> table.means(gone))) {
      throw new FreshetException(
          ErrorCode.VIEW_IN_USE,
          "view " + gone.name() + " cannot be dropped, since " + reader.name() + " reads it",
          "Drop " + reader.name() + " with it, or first change that view.");
    }
  }
}
