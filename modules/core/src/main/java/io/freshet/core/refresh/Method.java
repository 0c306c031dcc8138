package io.freshet.core.refresh;

import java.util.Locale;

/** How a view's rows are found. */
public enum Method {
  /** From the changes of its tables. */
  FAST,
  /** By the source, which runs the query again. */
  COMPLETE;

  /** The name that users see. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
