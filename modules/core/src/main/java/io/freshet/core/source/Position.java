package io.freshet.core.source;

/**
 * A place in a source's log, between two transactions.
 *
 * @param order grows with the log
 * @param token whatever else the connector needs to resume here
 */
public record Position(long order, String token) {
  public boolean isAtOrAfter(Position other) {
    return order >= other.order;
  }
}
