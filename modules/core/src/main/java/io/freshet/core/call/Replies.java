package io.freshet.core.call;

/** Where the lines of an answer go. */
public interface Replies {
  void send(String line);

  /** Whether the caller is still there. */
  boolean isOpen();

  /** Passes on the lines so far, if they are being gathered. */
  default void flush() {}
}
