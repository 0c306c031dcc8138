package io.freshet.sql.algebra;

import org.jspecify.annotations.Nullable;

/** Why a query is not fast, as a sentence. Whoever catches it knows the place. */
public final class Obstacle extends RuntimeException {
  private final @Nullable String rewrite;

  public Obstacle(String reason, @Nullable String rewrite) {
    super(reason, null, false, false);
    this.rewrite = rewrite;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  public @Nullable String rewrite() {
    return rewrite;
  }
}
