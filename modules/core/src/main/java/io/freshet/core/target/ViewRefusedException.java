package io.freshet.core.target;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import org.jspecify.annotations.Nullable;

/** A view's table cannot take its rows, though the target is well: a user's constraint, say. */
public final class ViewRefusedException extends FreshetException {
  private final long generation;

  public ViewRefusedException(
      long generation, String message, String fix, @Nullable Throwable cause) {
    super(ErrorCode.VIEW_FAILED, message, fix, cause);
    this.generation = generation;
  }

  public long generation() {
    return generation;
  }
}
