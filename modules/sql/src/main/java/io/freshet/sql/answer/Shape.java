package io.freshet.sql.answer;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How two right answers of a plan relate: their rows can be paired off so that each column differs
 * by no more than its freedom.
 *
 * @param rowsOpen why they may not pair off at all; null if they do
 * @param ties finds the rows that some columns are open in; null if none depends on that
 */
record Shape(List<Freedom> columns, @Nullable Cause rowsOpen, @Nullable Ties ties) {
  Freedom column(int place) {
    return columns.get(place);
  }

  boolean isExact() {
    return rowsOpen == null && columns.stream().allMatch(Freedom.NONE::equals);
  }

  /** Why the first of these columns that is not settled is not; null if all are. */
  @Nullable Cause unsettled(List<Integer> places) {
    return places.stream()
        .map(columns::get)
        .filter(column -> !column.isSettled())
        .map(Freedom::cause)
        .findFirst()
        .orElse(null);
  }

  Shape withRowsOpen(@Nullable Cause cause) {
    return rowsOpen == null ? new Shape(columns, cause, ties) : this;
  }

  Shape followedBy(List<Freedom> more) {
    return new Shape(Stream.concat(columns.stream(), more.stream()).toList(), rowsOpen, ties);
  }

  /** For a step after which the tied rows cannot be found. */
  Shape untied() {
    return new Shape(columns.stream().map(Freedom::untied).toList(), rowsOpen, null);
  }
}
