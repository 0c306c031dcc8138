package io.freshet.topology.operator.window;

import io.freshet.core.row.Row;
import io.freshet.core.store.Keys;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.WindowCall;
import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** MIN or MAX of a frame. When the row that has it leaves, the frame is read again. */
final class FrameExtreme extends FrameTracker {
  private final AggregateCall call;
  private final Comparator<Object> betterFirst;
  private byte[] added;

  /** The key of the last row that has the extreme, or START. */
  private byte[] best;

  FrameExtreme(
      WindowCall.Frame frame,
      AggregateCall call,
      Comparator<Object> betterFirst,
      Checkpoint.Reader state,
      SortedRows rows) {
    super(frame, state, rows);
    this.call = call;
    this.betterFirst = betterFirst;
    this.added = state.readKey();
    this.best = state.readKey();
  }

  @Override
  boolean stepInFrame(SortedRows.Entry current) {
    if (SortedRows.isBelow(hasBest() ? best : added, frame.start())) {
      best = SortedRows.START;
      added = frame.start();
    }
    SortedRows.Entry entering = rows.next(added, frame.end());
    if (entering == null) {
      added = frame.end();
      return false;
    }
    added = Keys.after(entering.key);
    Object candidate = argument(call, entering.row);
    Object extreme = value(current);
    if (candidate != null && (extreme == null || betterFirst.compare(candidate, extreme) <= 0)) {
      best = entering.key;
    }
    return true;
  }

  @Override
  public @Nullable Object value(SortedRows.Entry current) {
    return hasBest() ? argument(call, rows.at(best).row) : null;
  }

  @Override
  void writeOwn(Checkpoint.Writer state) {
    state.writeKey(added).writeKey(best);
  }

  private boolean hasBest() {
    return !Arrays.equals(best, SortedRows.START);
  }

  /** The value of a row for a MIN or MAX; null if the row does not count. */
  static @Nullable Object argument(AggregateCall call, Row row) {
    boolean counts = call.filter() < 0 || Boolean.TRUE.equals(row.get(call.filter()));
    return counts ? row.get(call.arguments().get(0)) : null;
  }
}
