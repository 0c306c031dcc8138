package io.freshet.topology.operator.window;

import io.freshet.sql.plan.WindowCall;

/** A function of the rows in a frame, which sees them enter it and, if it asks to, leave it. */
abstract class FrameTracker implements Tracker {
  final SortedRows rows;
  final Frame frame;

  FrameTracker(WindowCall.Frame frame, Checkpoint.Reader state, SortedRows rows) {
    this.rows = rows;
    this.frame = new Frame(frame, state, rows);
  }

  /** As {@link #step}, once the frame is in place. */
  abstract boolean stepInFrame(SortedRows.Entry current);

  /** Writes the state that the subclass has of its own. */
  abstract void writeOwn(Checkpoint.Writer state);

  @Override
  public final void arrive(SortedRows.Entry current) {
    frame.arrive(current);
  }

  @Override
  public final boolean step(SortedRows.Entry current) {
    return frame.step() || stepInFrame(current);
  }

  @Override
  public byte[] floor() {
    return frame.floor();
  }

  @Override
  public final void write(Checkpoint.Writer state) {
    frame.write(state);
    writeOwn(state);
  }
}
