package io.freshet.core.source;

/**
 * What reads a source's log. Both give the same changes and positions, so either can follow the
 * other.
 */
public enum CapturePath {
  DEBEZIUM,
  /** The connector's own reader. */
  DIRECT
}
