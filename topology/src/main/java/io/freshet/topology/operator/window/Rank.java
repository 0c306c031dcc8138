package io.freshet.topology.operator.window;

import io.freshet.sql.plan.WindowCall;

/** ROW_NUMBER, RANK and DENSE_RANK. */
final class Rank implements Tracker {
  private final WindowCall.Kind kind;
  private long rank;

  /** How many rows have the rank so far. */
  private long tied;

  private byte[] endOfPeers;

  Rank(WindowCall.Kind kind, Checkpoint.Reader state) {
    this.kind = kind;
    this.rank = state.in.readLong();
    this.tied = state.in.readLong();
    this.endOfPeers = state.readKey();
  }

  @Override
  public void arrive(SortedRows.Entry current) {
    if (!SortedRows.isBelow(current.key, endOfPeers)) {
      rank += Math.max(1, tied);
      tied = 0;
      endOfPeers = kind == WindowCall.Kind.ROW_NUMBER ? current.key : current.endOfPeers();
    }
    if (kind == WindowCall.Kind.RANK) {
      tied++;
    }
  }

  @Override
  public Object value(SortedRows.Entry current) {
    return rank;
  }

  @Override
  public void write(Checkpoint.Writer state) {
    state.out.writeLong(rank).writeLong(tied);
    state.writeKey(endOfPeers);
  }
}
