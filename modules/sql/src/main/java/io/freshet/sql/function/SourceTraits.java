package io.freshet.sql.function;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.order.Comparisons;
import java.util.Comparator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Supplier;

/**
 * What a function may need to know of the source. While a view is planned, each question is also a
 * probe, which throws {@link NotFastException} unless the source agrees with this host.
 */
interface SourceTraits {
  /** Whether the source's major version is at least this. */
  boolean since(int version);

  /** The source's own time zone. */
  Zone zone();

  /** A zone as AT TIME ZONE names it. */
  Zone zone(String name);

  Comparator<Object> order(Type type);

  Letters letters(Collation collation);

  /** A function of {@link Libm}. */
  DoubleBinaryOperator mathematics(String name);

  /** The answers of a source that has been probed already. */
  record Trusted(Supplier<Zone> ownZone, int version) implements SourceTraits {
    @Override
    public boolean since(int wanted) {
      return version >= wanted;
    }

    @Override
    public Zone zone() {
      return ownZone.get();
    }

    @Override
    public Zone zone(String name) {
      return Zone.named(name);
    }

    @Override
    public Comparator<Object> order(Type type) {
      return Comparisons.of(type);
    }

    @Override
    public Letters letters(Collation collation) {
      return Letters.of(collation);
    }

    @Override
    public DoubleBinaryOperator mathematics(String name) {
      return Libm.function(name);
    }
  }
}
