package io.freshet.topology.operator.aggregate;

import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * An integer times a power of two. Every finite float is one, and so is every sum and product of
 * them, without rounding. The mantissa is odd or zero.
 */
record Dyadic(BigInteger mantissa, int exponent) {
  static final Dyadic ZERO = new Dyadic(BigInteger.ZERO, 0);

  private static final int FRACTION_BITS = 52;

  static Dyadic of(double finite) {
    int exponent = Math.getExponent(finite) - FRACTION_BITS;
    return reduced(BigInteger.valueOf((long) Math.scalb(finite, -exponent)), exponent);
  }

  static Dyadic read(StateReader in) {
    return new Dyadic(in.readInteger(), in.readInt());
  }

  void write(StateWriter out) {
    out.writeInteger(mantissa).writeLong(exponent);
  }

  Dyadic plus(Dyadic other) {
    int least = Math.min(exponent, other.exponent);
    return reduced(
        mantissa.shiftLeft(exponent - least).add(other.mantissa.shiftLeft(other.exponent - least)),
        least);
  }

  Dyadic times(Dyadic other) {
    return reduced(mantissa.multiply(other.mantissa), exponent + other.exponent);
  }

  Dyadic times(long factor) {
    return factor == 1 ? this : reduced(mantissa.multiply(BigInteger.valueOf(factor)), exponent);
  }

  /** The nearest double. A sum of doubles that is subnormal is exact, so it is rounded once. */
  double toDouble() {
    return Math.scalb((double) leadingBits(), exponent + excessBits());
  }

  /** As {@link #toDouble}, for a sum of floats. */
  float toFloat() {
    return Math.scalb((float) leadingBits(), exponent + excessBits());
  }

  BigDecimal toDecimal() {
    return exponent >= 0
        ? new BigDecimal(mantissa.shiftLeft(exponent))
        : new BigDecimal(mantissa.multiply(BigInteger.valueOf(5).pow(-exponent)), -exponent);
  }

  private int excessBits() {
    return Math.max(0, mantissa.bitLength() - (Long.SIZE - 2));
  }

  /** The lowest bit stands for those cut off, of which one is set, so that ties stay ties. */
  private long leadingBits() {
    return mantissa.signum() * (mantissa.abs().shiftRight(excessBits()).longValue() | 1);
  }

  private static Dyadic reduced(BigInteger mantissa, int exponent) {
    int zeros = mantissa.getLowestSetBit();
    return zeros < 0 ? ZERO : new Dyadic(mantissa.shiftRight(zeros), exponent + zeros);
  }
}
