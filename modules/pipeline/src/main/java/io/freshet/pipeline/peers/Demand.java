package io.freshet.pipeline.peers;

/**
 * What a user asks of a deferred group.
 *
 * @param askedAt in milliseconds since 1970, by capture's clock
 */
public record Demand(Kind kind, long askedAt) {
  /** How the tables are to be refreshed. */
  public enum Kind {
    REFRESH,
    /** A refresh that may empty a complete view's table and load it. */
    TRUNCATE,
    /** A complete group's last result again, or a refresh if the log no longer has that. */
    REPLAY
  }

  /** One that meets both. */
  public Demand and(Demand other) {
    return new Demand(kind == other.kind ? kind : Kind.REFRESH, Math.max(askedAt, other.askedAt));
  }
}
