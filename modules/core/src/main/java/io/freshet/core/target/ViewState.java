package io.freshet.core.target;

import java.util.Locale;

/** What a view's table is good for. */
public enum ViewState {
  /** A generation is filling. The table is absent, or shows an earlier generation. */
  LOADING,
  /** The table follows the source. */
  LIVE,
  /** The table is held at its last good state. */
  FAILED,
  /** The view has left the views file. Its table is no longer kept. */
  ORPHANED;

  /** The name that users see. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
