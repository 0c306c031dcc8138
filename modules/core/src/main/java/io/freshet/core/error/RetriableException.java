package io.freshet.core.error;

import org.jspecify.annotations.Nullable;

/** A fault that may pass by itself, such as a lost connection: connect again after a pause. */
public final class RetriableException extends FreshetException {
  public RetriableException(ErrorCode code, String message, String fix, @Nullable Throwable cause) {
    super(code, message, fix, cause);
  }

  /** Any fault, as one that is to be tried again. */
  public static RetriableException of(FreshetException fault) {
    return fault instanceof RetriableException already
        ? already
        : new RetriableException(fault.code(), fault.getMessage(), fault.fix(), fault);
  }
}
