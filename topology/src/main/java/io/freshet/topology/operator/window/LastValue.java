package io.freshet.topology.operator.window;

import io.freshet.core.store.Keys;
import io.freshet.sql.plan.WindowCall;
import org.jspecify.annotations.Nullable;

/** LAST_VALUE. */
final class LastValue extends FrameTracker {
  private final int column;
  private byte[] end;

  /** The key of the last row below the end, or START. */
  private byte[] last;

  LastValue(WindowCall call, Checkpoint.Reader state, SortedRows rows) {
    super(call.frame(), state, rows);
    this.column = call.arguments().get(0);
    this.end = state.readKey();
    this.last = state.readKey();
  }

  @Override
  boolean stepInFrame(SortedRows.Entry current) {
    SortedRows.Entry entering = rows.next(end, frame.end());
    if (entering == null) {
      end = frame.end();
      return false;
    }
    last = entering.key;
    end = Keys.after(last);
    return true;
  }

  @Override
  public @Nullable Object value(SortedRows.Entry current) {
    return SortedRows.isBelow(frame.start(), last) ? rows.at(last).row.get(column) : null;
  }

  @Override
  void writeOwn(Checkpoint.Writer state) {
    state.writeKey(end).writeKey(last);
  }
}
