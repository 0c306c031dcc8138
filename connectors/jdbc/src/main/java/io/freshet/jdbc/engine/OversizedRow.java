package io.freshet.jdbc.engine;

import io.freshet.jdbc.storage.UnfitValue;

/** A row is larger than the target takes or gives in one piece. */
public final class OversizedRow extends RuntimeException {
  private final int index;

  /**
   * Takes the row's place among those that were to be written, and a reason as {@link UnfitValue}
   * does.
   */
  public OversizedRow(int index, String reason) {
    super(reason);
    this.index = index;
  }

  public int index() {
    return index;
  }
}
