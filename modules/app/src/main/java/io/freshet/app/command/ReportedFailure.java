package io.freshet.app.command;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;

/** The bad outcome of a report that is printed already, and that stays the only JSON. */
final class ReportedFailure extends FreshetException {
  ReportedFailure(ErrorCode code, String message, String fix) {
    super(code, message, fix);
  }
}
