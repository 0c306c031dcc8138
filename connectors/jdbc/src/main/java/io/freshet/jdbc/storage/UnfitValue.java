package io.freshet.jdbc.storage;

/** A column cannot hold a value as it is. */
public final class UnfitValue extends RuntimeException {
  /** Takes what the column does hold: "it holds only finite numbers". */
  public UnfitValue(String reason) {
    super(reason, null, false, false);
  }
}
