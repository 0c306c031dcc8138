package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.Row;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import org.jspecify.annotations.Nullable;

/** BOOL_AND and BOOL_OR, from a count of each truth value. */
final class Truths implements Accumulator {
  private final int column;
  private final boolean all;
  private long trues;
  private long falses;

  Truths(AggregateCall call, int column, StateReader in) {
    this.column = column;
    this.all = call.kind() == AggregateCall.Kind.BOOL_AND;
    this.trues = in.readLong();
    this.falses = in.readLong();
  }

  @Override
  public void add(Row row, long weight) {
    if (Boolean.TRUE.equals(row.get(column))) {
      trues += weight;
    } else {
      falses += weight;
    }
  }

  @Override
  public @Nullable Object result() {
    if (trues + falses == 0) {
      return null;
    }
    return all ? falses == 0 : trues > 0;
  }

  @Override
  public void write(StateWriter out) {
    out.writeLong(trues).writeLong(falses);
  }
}
