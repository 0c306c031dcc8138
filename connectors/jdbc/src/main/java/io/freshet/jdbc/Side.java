package io.freshet.jdbc;

import io.freshet.core.error.ErrorCode;
import java.util.Locale;

/** What a database is to the pipeline, which its errors say. */
public enum Side {
  SOURCE(ErrorCode.SOURCE_FAILED),
  TARGET(ErrorCode.TARGET_FAILED);

  private final ErrorCode failure;

  Side(ErrorCode failure) {
    this.failure = failure;
  }

  /** The code of an error that has no more exact one. */
  public ErrorCode failure() {
    return failure;
  }

  /** Names a database for a message: {@code the source localhost:5432/shop}. */
  public String describe(String label) {
    return "the " + word() + " " + label;
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
