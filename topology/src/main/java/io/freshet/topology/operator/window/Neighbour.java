package io.freshet.topology.operator.window;

import io.freshet.sql.plan.WindowCall;
import org.jspecify.annotations.Nullable;

/** LAG and LEAD, by a pointer that follows the current row. */
final class Neighbour implements Tracker {
  private final WindowCall call;
  private final Pointer pointer;
  private long distance;

  Neighbour(WindowCall call, Checkpoint.Reader state, SortedRows rows) {
    this.call = call;
    this.pointer = new Pointer(state, rows, false);
    this.distance = state.in.readLong();
  }

  @Override
  public void arrive(SortedRows.Entry current) {
    pointer.owe(1);
    if (offset(current) instanceof Long offset) {
      long wanted = call.kind() == WindowCall.Kind.LAG ? -offset : offset;
      pointer.owe(wanted - distance);
      distance = wanted;
    }
  }

  @Override
  public boolean step(SortedRows.Entry current) {
    return pointer.step(SortedRows.END);
  }

  @Override
  public @Nullable Object value(SortedRows.Entry current) {
    if (offset(current) == null) {
      return null;
    }
    SortedRows.Entry neighbour = pointer.row();
    if (neighbour != null) {
      return neighbour.row.get(call.arguments().get(0));
    }
    return call.arguments().size() > 2 ? current.row.get(call.arguments().get(2)) : null;
  }

  @Override
  public byte[] floor() {
    return pointer.bound();
  }

  @Override
  public void write(Checkpoint.Writer state) {
    pointer.write(state);
    state.out.writeLong(distance);
  }

  private @Nullable Object offset(SortedRows.Entry current) {
    return call.arguments().size() == 1 ? (Object) 1L : current.row.get(call.arguments().get(1));
  }
}
