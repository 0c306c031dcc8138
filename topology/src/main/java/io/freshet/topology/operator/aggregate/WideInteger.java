package io.freshet.topology.operator.aggregate;

import io.freshet.sql.expression.EvaluationException;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.math.BigDecimal;
import java.math.BigInteger;

/** A sum of any size that allocates nothing while it fits in a long. */
final class WideInteger {
  private long small;
  private BigInteger large = BigInteger.ZERO;

  WideInteger(StateReader in) {
    if (in.readBoolean()) {
      large = in.readInteger();
    } else {
      small = in.readLong();
    }
  }

  void add(long value, long weight) {
    long product = value * weight;
    long sum = small + product;
    boolean productFits = Math.multiplyHigh(value, weight) == product >> 63;
    if (productFits && ((small ^ sum) & (product ^ sum)) >= 0) {
      small = sum;
    } else {
      large = large.add(BigInteger.valueOf(value).multiply(BigInteger.valueOf(weight)));
    }
  }

  /**
   * The sum, which must lie within the bounds.
   *
   * @throws EvaluationException with the message if it does not
   */
  long within(long least, long greatest, String message) {
    normalize();
    if (large.signum() != 0 || small < least || small > greatest) {
      throw new EvaluationException(message);
    }
    return small;
  }

  BigDecimal toDecimal() {
    normalize();
    return large.signum() == 0 ? BigDecimal.valueOf(small) : new BigDecimal(large);
  }

  void write(StateWriter out) {
    normalize();
    if (large.signum() == 0) {
      out.writeBoolean(false).writeLong(small);
    } else {
      out.writeBoolean(true).writeInteger(large);
    }
  }

  /** Leaves the whole sum in one of the two parts. */
  private void normalize() {
    if (large.signum() != 0) {
      BigInteger sum = large.add(BigInteger.valueOf(small));
      boolean fits = sum.bitLength() < Long.SIZE;
      small = fits ? sum.longValue() : 0;
      large = fits ? BigInteger.ZERO : sum;
    }
  }
}
