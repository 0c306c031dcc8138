package io.freshet.core.source;

/** A running read of the source's log. */
public interface ChangeStream extends AutoCloseable {
  /**
   * Lets the source forget its log up to a commit that is stored durably. It does not block, and
   * the source is never told of any other position.
   */
  void confirm(Position position);

  /** Stops the stream, and interrupts a listener that is blocked. */
  @Override
  void close();
}
