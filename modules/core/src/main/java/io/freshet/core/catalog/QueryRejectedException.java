package io.freshet.core.catalog;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import org.jspecify.annotations.Nullable;

/** The source's own complaint about a query. */
public final class QueryRejectedException extends FreshetException {
  private final int offset;

  public QueryRejectedException(String message, String fix, int offset, @Nullable Throwable cause) {
    super(ErrorCode.BAD_QUERY, message, fix, cause);
    this.offset = offset;
  }

  /** The index of the offending char in the text that was sent, or -1 if the source names none. */
  public int offset() {
    return offset;
  }
}
