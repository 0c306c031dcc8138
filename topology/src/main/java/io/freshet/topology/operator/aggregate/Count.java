package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.Row;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;

/** COUNT. */
final class Count implements Accumulator {
  private long count;

  Count(StateReader in) {
    count = in.readLong();
  }

  @Override
  public void add(Row row, long weight) {
    count += weight;
  }

  @Override
  public Object result() {
    return count;
  }

  @Override
  public void write(StateWriter out) {
    out.writeLong(count);
  }
}
