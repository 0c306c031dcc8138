package io.freshet.topology.operator.window;

import io.freshet.core.store.Keys;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.plan.WindowCall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** FIRST_VALUE and NTH_VALUE, by a pointer that is pushed on by each row that leaves the frame. */
final class NthValue extends FrameTracker {
  private final List<Integer> arguments;
  private final Pointer nth;
  private byte[] removed;
  private long place;

  NthValue(WindowCall call, Checkpoint.Reader state, SortedRows rows) {
    super(call.frame(), state, rows);
    this.arguments = call.arguments();
    this.nth = new Pointer(state, rows, false);
    this.removed = state.readKey();
    this.place = state.in.readLong();
  }

  @Override
  boolean stepInFrame(SortedRows.Entry current) {
    if (wanted(current) instanceof Long wanted) {
      nth.owe(wanted - place);
      place = wanted;
    }
    SortedRows.Entry leaving = rows.next(removed, frame.start());
    if (leaving != null) {
      removed = Keys.after(leaving.key);
      nth.owe(1);
      return true;
    }
    removed = frame.start();
    return nth.step(frame.end());
  }

  @Override
  public @Nullable Object value(SortedRows.Entry current) {
    if (wanted(current) == null) {
      return null;
    }
    if (place <= 0) {
      throw new EvaluationException("argument of nth_value must be greater than zero");
    }
    SortedRows.Entry entry = nth.row();
    return entry == null ? null : entry.row.get(arguments.get(0));
  }

  @Override
  void writeOwn(Checkpoint.Writer state) {
    nth.write(state);
    state.writeKey(removed).out.writeLong(place);
  }

  private @Nullable Object wanted(SortedRows.Entry current) {
    return arguments.size() == 1 ? (Object) 1L : current.row.get(arguments.get(1));
  }
}
