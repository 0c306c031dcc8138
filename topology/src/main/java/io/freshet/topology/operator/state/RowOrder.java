package io.freshet.topology.operator.state;

import io.freshet.core.row.Row;
import io.freshet.core.store.Keys;
import io.freshet.core.value.Type;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.order.KeyEncoder;
import io.freshet.sql.plan.SortKey;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An order of rows in which ties go by the rows' first values. SQL leaves ties open; this choice
 * reads well, and puts a row with a new highest id last, where it disturbs no other.
 */
public final class RowOrder {
  private static final int TIE_BREAK_BYTES = 24;

  private final KeyEncoder order;
  private final KeyEncoder values;

  public RowOrder(List<Type> types, List<SortKey> keys) {
    List<Integer> sorted = keys.stream().map(SortKey::column).toList();
    this.order = KeyEncoder.ordering(types, keys);
    this.values =
        KeyEncoder.equality(
            types,
            IntStream.range(0, types.size())
                .filter(i -> !sorted.contains(i) && Comparisons.hasEquality(types.get(i)))
                .limit(3)
                .boxed()
                .toList());
  }

  /** Sorts as the row does. No key is a prefix of another, but different rows may share one. */
  public byte[] key(Row row) {
    byte[] tieBreak = values.encode(row);
    return Keys.concat(
        peers(row), Arrays.copyOf(tieBreak, Math.min(tieBreak.length, TIE_BREAK_BYTES)));
  }

  /** The start of the key, which the row shares with just those that SQL calls its peers. */
  public byte[] peers(Row row) {
    return order.encode(row);
  }
}
