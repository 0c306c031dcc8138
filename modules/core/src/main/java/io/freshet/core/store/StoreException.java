package io.freshet.core.store;

/** The store itself has failed, whatever was asked of it. Its owner recovers, not its caller. */
public final class StoreException extends RuntimeException {
  private final RuntimeException fault;

  public StoreException(RuntimeException fault) {
    super(fault);
    this.fault = fault;
  }

  public RuntimeException fault() {
    return fault;
  }
}
