package io.freshet.sql.token;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;

/** Something is past one of the {@link Limits}. For a plan, that is a reason not to be fast. */
public final class LimitException extends FreshetException {
  private final transient Place place;
  private final String limit;

  LimitException(Place place, String limit) {
    super(
        ErrorCode.LIMIT_EXCEEDED,
        place + ": " + limit,
        "Simplify it, or split it into smaller views. docs/sql.md lists the limits.");
    this.place = place;
    this.limit = limit;
  }

  /** Its place, or the given one if it is in another text, such as a view of the source. */
  public Place placeIn(Place view) {
    return place.fileName().equals(view.fileName()) ? place : view;
  }

  /** The message, without the place. */
  public String limit() {
    return limit;
  }
}
