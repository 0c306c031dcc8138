package io.freshet.topology.operator.aggregate;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.value.Type;
import io.freshet.sql.function.Numerics;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** SUM and AVG of integers. */
final class IntegerSum implements Accumulator {
  private final AggregateCall call;
  private final int column;
  private long count;
  private final WideInteger sum;

  IntegerSum(AggregateCall call, int column, StateReader in) {
    this.call = call;
    this.column = column;
    this.count = in.readLong();
    this.sum = new WideInteger(in);
  }

  @Override
  public void add(Row row, long weight) {
    count += weight;
    sum.add((Long) requireNonNull(row.get(column)), weight);
  }

  @Override
  public @Nullable Object result() {
    if (count == 0) {
      return null;
    }
    if (call.kind() == AggregateCall.Kind.AVG) {
      return Numerics.divide(sum.toDecimal(), BigDecimal.valueOf(count));
    }
    if (call.type().kind() == Type.Kind.NUMERIC) {
      return sum.toDecimal();
    }
    return sum.within(Long.MIN_VALUE, Long.MAX_VALUE, "bigint out of range");
  }

  @Override
  public void write(StateWriter out) {
    sum.write(out.writeLong(count));
  }
}
