package io.freshet.core.value;

/**
 * The values of {@code numeric} that a {@link java.math.BigDecimal} cannot hold, in SQL's order.
 */
public enum NonFinite {
  NEGATIVE_INFINITY,
  POSITIVE_INFINITY,
  NAN
}
