package io.freshet.core.value;

/**
 * An order of text.
 *
 * @param name the source's name for it; {@code default} for the database's own
 * @param locale what the provider calls it, such as {@code en_US.UTF-8} or {@code en-US}
 * @param deterministic whether only identical strings are equal
 */
public record Collation(String name, Provider provider, String locale, boolean deterministic) {
  public static final Collation C = new Collation("C", Provider.BINARY, "C", true);

  /** The library that defines the order. */
  public enum Provider {
    /** Code point order; case is mapped as the locale says. */
    BINARY,
    LIBC,
    ICU,
    /** A table of weights that was learnt from the source, which the locale holds. */
    WEIGHTS
  }
}
