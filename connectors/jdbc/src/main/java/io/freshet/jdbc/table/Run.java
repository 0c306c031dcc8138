package io.freshet.jdbc.table;

import java.util.Comparator;

/**
 * A cursor over sorted rows. It holds only their heads, so a merge of large rows takes little
 * memory.
 */
interface Run {
  /**
   * What a row is sorted by, and its weight. The last two parts of the order are the row's hash.
   *
   * @param order alike for rows that share a key, as is {@code key}
   */
  record Head(long order, long key, long high, long low, long weight) implements Comparable<Head> {
    private static final Comparator<Head> ORDER =
        Comparator.comparingLong(Head::order)
            .thenComparingLong(Head::key)
            .thenComparingLong(Head::high)
            .thenComparingLong(Head::low);

    boolean mayShareKey(Head other) {
      return order == other.order && key == other.key;
    }

    @Override
    public int compareTo(Head other) {
      return ORDER.compare(this, other);
    }
  }

  /** Moves to the next row, or at first to the first. False if there is none. */
  boolean advance();

  Head head();

  /** The encoded row. It is asked for at most once. */
  byte[] row();
}
