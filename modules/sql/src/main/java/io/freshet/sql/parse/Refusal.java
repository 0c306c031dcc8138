package io.freshet.sql.parse;

import io.freshet.sql.token.Place;
import io.freshet.sql.token.Token;
import org.jspecify.annotations.Nullable;

/** Something in a valid query that cannot be kept incrementally, and where it is. */
public final class Refusal extends RuntimeException {
  private final transient Place place;
  private final @Nullable String rewrite;

  public Refusal(Place place, String reason, @Nullable String rewrite) {
    super(reason, null, false, false);
    this.place = place;
    this.rewrite = rewrite;
  }

  static Refusal unsupported(Token token, String construct) {
    return new Refusal(token.place(), construct + " is not supported", null);
  }

  static Refusal unexpected(Token token) {
    return unsupported(token, "the syntax at " + token);
  }

  public Place place() {
    return place;
  }

  public @Nullable String rewrite() {
    return rewrite;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
