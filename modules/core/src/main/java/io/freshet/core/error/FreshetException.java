package io.freshet.core.error;

import org.jspecify.annotations.Nullable;

/** A fault that a user can act on. Neither the message nor the fix ever holds a secret. */
public class FreshetException extends RuntimeException {
  private final ErrorCode code;
  private final String fix;

  public FreshetException(ErrorCode code, String message, String fix) {
    this(code, message, fix, null);
  }

  public FreshetException(ErrorCode code, String message, String fix, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
    this.fix = fix;
  }

  public ErrorCode code() {
    return code;
  }

  /** What to do about it, as one or more whole sentences or statements. */
  public String fix() {
    return fix;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
