package io.freshet.core.target;

/** How many rows a table gained and lost. An updated row counts as one of each. */
public record Written(long inserted, long deleted) {
  public static final Written NOTHING = new Written(0, 0);

  public Written plus(Written other) {
    return new Written(inserted + other.inserted, deleted + other.deleted);
  }
}
