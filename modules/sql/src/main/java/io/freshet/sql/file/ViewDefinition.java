package io.freshet.sql.file;

import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Dialect;
import io.freshet.sql.token.Place;
import io.freshet.sql.token.Token;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One view as its file defines it.
 *
 * @param place that of its name
 * @param columnNames the names given after its own, which replace the first ones of the query
 * @param keepDeltas for how many milliseconds, if at all
 * @param query at least one token
 * @param outline that of the query
 */
public record ViewDefinition(
    ViewName name,
    Place place,
    List<Token> columnNames,
    boolean prebuilt,
    Refresh refresh,
    @Nullable Stated<Long> keepDeltas,
    List<Token> query,
    Outline outline,
    List<ViewTable.Index> indexes) {

  /** Whether a query or an index means this view by a name. No schema stands for {@code public}. */
  public boolean isNamed(@Nullable String schema, String table) {
    return name.name().equals(table)
        && Objects.requireNonNullElse(name.schema(), "public")
            .equals(Objects.requireNonNullElse(schema, "public"));
  }

  public Dialect dialect() {
    return query.get(0).dialect();
  }

  ViewDefinition withIndex(ViewTable.Index index) {
    return with(refresh, Stream.concat(indexes.stream(), Stream.of(index)).toList());
  }

  ViewDefinition with(Refresh newRefresh, List<ViewTable.Index> newIndexes) {
    return new ViewDefinition(
        name, place, columnNames, prebuilt, newRefresh, keepDeltas, query, outline, newIndexes);
  }
}
