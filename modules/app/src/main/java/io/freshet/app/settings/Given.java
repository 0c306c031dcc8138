package io.freshet.app.settings;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;

/** A setting's value, and where the user gave it, for naming in an error. */
record Given(String value, String origin) {
  /** The error for a value that is wrong. It does not show the value, which may be a secret. */
  FreshetException wrong(String problem, String fix) {
    return new FreshetException(ErrorCode.BAD_SETTING, origin + " " + problem, fix);
  }
}
