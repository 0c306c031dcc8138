package io.freshet.topology.operator.window;

import io.freshet.core.store.Keys;
import io.freshet.core.store.MemoryStore;
import io.freshet.sql.plan.WindowCall;
import io.freshet.topology.operator.aggregate.Aggregation;
import org.jspecify.annotations.Nullable;

/** An aggregate with a small state, to which rows are added as they enter and leave the frame. */
final class FrameSum extends FrameTracker {
  private byte[] added;
  private byte[] removed;
  private final Aggregation.State sum;

  FrameSum(
      WindowCall.Frame frame, Aggregation aggregation, Checkpoint.Reader state, SortedRows rows) {
    super(frame, state, rows);
    this.added = state.readKey();
    this.removed = this.frame.slides() ? state.readKey() : SortedRows.START;
    this.sum = aggregation.open(state.in, new MemoryStore());
  }

  @Override
  boolean stepInFrame(SortedRows.Entry current) {
    SortedRows.Entry entering = rows.next(added, frame.end());
    if (entering != null) {
      sum.add(entering.row, 1);
      added = Keys.after(entering.key);
      return true;
    }
    added = frame.end();
    SortedRows.Entry leaving = rows.next(removed, frame.start());
    if (leaving != null) {
      sum.add(leaving.row, -1);
      removed = Keys.after(leaving.key);
      return true;
    }
    removed = frame.start();
    return false;
  }

  @Override
  public @Nullable Object value(SortedRows.Entry current) {
    sum.flush();
    return sum.results().get(0);
  }

  @Override
  void writeOwn(Checkpoint.Writer state) {
    state.writeKey(added);
    if (frame.slides()) {
      state.writeKey(removed);
    }
    sum.flush();
    sum.write(state.out);
  }
}
