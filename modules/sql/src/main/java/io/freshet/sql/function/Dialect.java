package io.freshet.sql.function;

import io.freshet.core.value.Type;
import io.freshet.sql.order.Comparisons;
import java.util.Comparator;

/**
 * What a function may need to know of the source. While a view is planned, each question is also a
 * probe, which throws {@link NotFastException} unless the source agrees with this host.
 */
interface Dialect {
  /** Whether the source's major version is at least this. */
  boolean since(int version);

  /** The source's own time zone. */
  Zone zone();

  /** A zone as AT TIME ZONE names it. */
  Zone zone(String name);

  Comparator<Object> order(Type type);

  /** The answers of a source that has been probed already. */
  record Trusted(String timeZone, int version) implements Dialect {
    @Override
    public boolean since(int wanted) {
      return version >= wanted;
    }

    @Override
    public Zone zone() {
      return Zone.ofSetting(timeZone);
    }

    @Override
    public Zone zone(String name) {
      return Zone.named(name);
    }

    @Override
    public Comparator<Object> order(Type type) {
      return Comparisons.of(type);
    }
  }
}
