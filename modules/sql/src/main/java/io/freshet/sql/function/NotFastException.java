package io.freshet.sql.function;

import org.jspecify.annotations.Nullable;

/** A construct whose result we cannot reproduce exactly, so its view needs complete refresh. */
public final class NotFastException extends RuntimeException {
  /** The rewrite for all that depends on a collation. */
  static final String USE_C = "add COLLATE \"C\"";

  private final @Nullable String rewrite;

  /**
   * Takes phrases without a capital or a full stop.
   *
   * @param reason names the construct
   * @param rewrite what the user could write instead
   */
  public NotFastException(String reason, @Nullable String rewrite) {
    super(reason);
    this.rewrite = rewrite;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  public @Nullable String rewrite() {
    return rewrite;
  }
}
