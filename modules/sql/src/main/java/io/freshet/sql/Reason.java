package io.freshet.sql;

import io.freshet.sql.token.Place;
import org.jspecify.annotations.Nullable;

/**
 * Why a view is not fast.
 *
 * @param text names the construct and what is wrong with it
 * @param rewrite what to write in its place, if anything would do
 */
public record Reason(String text, int line, int column, @Nullable String rewrite) {
  static Reason at(Place place, String text, @Nullable String rewrite) {
    return new Reason(text, place.line(), place.column(), rewrite);
  }

  public String withoutPlace() {
    return text + (rewrite == null ? "" : "; rewrite: " + rewrite);
  }

  /** The one line for users. */
  @Override
  public String toString() {
    return "line " + line + ", column " + column + ": " + withoutPlace();
  }
}
