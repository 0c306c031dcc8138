package io.freshet.core.target;

import io.freshet.core.catalog.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a view's table.
 *
 * @param key the places of columns that no two rows share at the end of an epoch, NULLs counting as
 *     equal; empty if none are known
 * @param indexes the user's CREATE INDEX statements for it
 * @param prebuilt whether the user made the table, so that it is adopted and never reshaped
 * @param keepDeltasMillis how long its deltas stay in a table beside it; 0 if they are not written
 */
public record ViewTable(
    ViewName name,
    List<Column> columns,
    List<Integer> key,
    List<Index> indexes,
    boolean prebuilt,
    long keepDeltasMillis) {
  /**
   * An index to create with the table.
   *
   * @param definition what follows the table's name in CREATE INDEX: {@code USING gin (tags)}
   */
  public record Index(@Nullable String name, boolean unique, String definition) {}
}
