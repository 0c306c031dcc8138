package io.freshet.topology.operator.window;

import io.freshet.core.row.Row;
import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.sql.order.KeyEncoder;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.SortKey;
import io.freshet.sql.plan.WindowCall;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * MIN or MAX of a frame that ends with the partition. It walks an index of the rows by value, best
 * first, past those that have left the frame. Reading the frame again, as {@link FrameExtreme}
 * does, would take quadratic time where the values rise with the order.
 */
final class SuffixExtreme extends FrameTracker {
  private static final int SKIPS_IN_A_STEP = 64;

  private final Index index;

  /** The key from which the index is still to be read. */
  private byte[] place;

  /** The key of the extreme's row; START until it is found, END if there is none. */
  private byte[] best;

  /** The entries {@code 5, number of the index, value, key of the row -> key of the row}. */
  static final class Index {
    private final AggregateCall call;
    private final byte[] prefix;
    private final KeyEncoder order;

    Index(AggregateCall call, List<Type> types, int number) {
      boolean greatest = call.kind() == AggregateCall.Kind.MAX;
      this.call = call;
      this.prefix = new byte[] {5, (byte) (number >> 8), (byte) number};
      this.order =
          KeyEncoder.ordering(
              types, List.of(new SortKey(call.arguments().get(0), greatest, false)));
    }

    void update(Store partition, byte[] key, Row row, boolean present) {
      if (FrameExtreme.argument(call, row) == null) {
        return;
      }
      byte[] entry = Keys.concat(Keys.concat(prefix, order.encode(row)), key);
      if (present) {
        partition.put(entry, key);
      } else {
        partition.delete(entry);
      }
    }
  }

  SuffixExtreme(WindowCall.Frame frame, Index index, Checkpoint.Reader state, SortedRows rows) {
    super(frame, state, rows);
    this.index = index;
    this.best = state.readKey();
    this.place = state.isNew ? index.prefix : state.readKey();
  }

  @Override
  boolean stepInFrame(SortedRows.Entry current) {
    if (SortedRows.isBelow(frame.start(), best) || Arrays.equals(best, SortedRows.END)) {
      return false;
    }
    int[] skipped = {0};
    best = SortedRows.END;
    rows.store()
        .scan(
            place,
            Keys.endOfPrefix(index.prefix),
            (entry, key) -> {
              boolean inFrame = SortedRows.isBelow(frame.start(), key);
              place = Keys.after(entry);
              if (inFrame || ++skipped[0] == SKIPS_IN_A_STEP) {
                best = inFrame ? key : SortedRows.START;
                return false;
              }
              return true;
            });
    return true;
  }

  @Override
  public @Nullable Object value(SortedRows.Entry current) {
    return Arrays.equals(best, SortedRows.END)
        ? null
        : FrameExtreme.argument(index.call, rows.at(best).row);
  }

  @Override
  void writeOwn(Checkpoint.Writer state) {
    state.writeKey(best).writeKey(place);
  }
}
