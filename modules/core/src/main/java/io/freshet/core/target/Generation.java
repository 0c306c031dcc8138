package io.freshet.core.target;

/**
 * One fill of a view, from empty. Ids grow, and are unique within a pipeline. A complete view fills
 * its generation anew at each refresh.
 *
 * @param reason why it was started, for the history
 */
public record Generation(long id, ViewTable table, String reason) {
  /** The reason of one that follows a migration or a gap, and that nobody asked for. */
  public static final String TABLE_RELOADED = "table reloaded";
}
