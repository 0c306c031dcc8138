package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.store.Keys;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * The value of a scalar subquery. It adds up the values' encodings as if they were numbers: when
 * one row is left, the sum is that row's encoding, so no row need be stored.
 */
final class SingleValue implements Accumulator {
  private static final byte[] LEADING_DIGIT = {1};

  private final int column;
  private long count;
  private BigInteger sum;

  SingleValue(int column, StateReader in) {
    this.column = column;
    this.count = in.readLong();
    this.sum = in.readInteger();
  }

  @Override
  public void add(Row row, long weight) {
    byte[] encoded = RowCodec.encode(Row.of(row.get(column)));
    BigInteger number = new BigInteger(Keys.concat(LEADING_DIGIT, encoded));
    count += weight;
    sum = sum.add(number.multiply(BigInteger.valueOf(weight)));
  }

  @Override
  public @Nullable Object result() {
    return count != 1 ? null : RowCodec.decode(sum.toByteArray(), LEADING_DIGIT.length).get(0);
  }

  @Override
  public void write(StateWriter out) {
    out.writeLong(count).writeInteger(sum);
  }
}
