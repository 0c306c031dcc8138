package io.freshet.sql.function;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.order.CollationProbe;
import io.freshet.sql.order.Comparisons;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Asks the source whether it computes as this host does, once for each question. */
final class Probes implements Dialect {
  private static final String USE_C = "add COLLATE \"C\"";

  private final Catalog catalog;
  private final Map<Object, Boolean> verdicts = new HashMap<>();
  private @Nullable Collation defaultCollation;
  private @Nullable String timeZone;
  private int version;
  private boolean olderBehaviour;

  Probes(Catalog catalog) {
    this.catalog = catalog;
  }

  Collation defaultCollation() {
    if (defaultCollation == null) {
      defaultCollation = catalog.collation("pg_catalog", "default").orElseThrow();
    }
    return defaultCollation;
  }

  int version() {
    if (version == 0) {
      version =
          Integer.parseInt(catalog.evaluate("current_setting('server_version_num')")) / 10_000;
    }
    return version;
  }

  @Override
  public boolean since(int wanted) {
    olderBehaviour |= version() < wanted;
    return version() >= wanted;
  }

  /** Whether a function has chosen an older version's behaviour since this was last asked. */
  boolean takeOlderBehaviour() {
    boolean older = olderBehaviour;
    olderBehaviour = false;
    return older;
  }

  @Override
  public Zone zone() {
    if (timeZone == null) {
      timeZone = catalog.timeZone();
    }
    return probed(timeZone, Zone.ofSetting(timeZone));
  }

  @Override
  public Zone zone(String name) {
    return probed(name, Zone.named(name));
  }

  private Zone probed(String name, Zone zone) {
    if (!name.equals("UTC") && !agrees(List.of(name, zone), () -> hasSameOffsets(name, zone))) {
      throw new NotFastException(
          "the time zone " + name + ", whose rules differ between the source and this Java runtime",
          "update the time zone data of both");
    }
    return zone;
  }

  private boolean hasSameOffsets(String name, Zone zone) {
    List<Long> seconds = zone.telltaleSeconds();
    String offsets =
        catalog.evaluate(
            """
            string_agg((extract(epoch FROM to_timestamp(s) AT TIME ZONE %s) - s)::int::text, ','
              ORDER BY n) FROM unnest(ARRAY%s::bigint[]) WITH ORDINALITY t (s, n)
            """
                .formatted(quote(name), seconds));
    return offsets.equals(
        seconds.stream()
            .map(second -> String.valueOf(zone.offsetAtUnixSecond(second)))
            .collect(Collectors.joining(",")));
  }

  static void requireEquality(Type type) {
    if (Comparisons.hasEquality(type)) {
      return;
    }
    Collation collation = Types.scalar(type).collation();
    throw collation == null
        ? new NotFastException("comparing values of type " + type.name(), null)
        : new NotFastException("comparing text under the collation " + collation.name(), USE_C);
  }

  @Override
  public Comparator<Object> order(Type type) {
    requireEquality(type);
    Type scalar = Types.scalar(type);
    Collation collation = scalar.collation();
    if (collation == null) {
      if ((scalar.kind() == Type.Kind.JSONB || Types.isString(scalar))
          && defaultCollation().provider() != Collation.Provider.BINARY) {
        throw new NotFastException(
            "ordering " + type.name() + " under the collation " + defaultCollation().locale(),
            null);
      }
    } else if (collation.provider() != Collation.Provider.BINARY
        && !agrees(collation, () -> CollationProbe.agrees(catalog, collation))) {
      throw new NotFastException(
          "ordering text under the collation %s, which this host %s"
              .formatted(
                  collation.locale(),
                  Comparisons.hasOrder(type) ? "sorts unlike the source" : "lacks"),
          USE_C);
    }
    return Comparisons.of(type);
  }

  boolean isComposite(Type type) {
    String query = "typtype = 'c' FROM pg_type WHERE oid = " + quote(type.name()) + "::regtype";
    return !agrees(type, () -> catalog.evaluate(query).equals("f"));
  }

  private boolean agrees(Object question, BooleanSupplier probe) {
    return verdicts.computeIfAbsent(
        question,
        key -> {
          try {
            return probe.getAsBoolean();
          } catch (QueryRejectedException e) {
            return false;
          }
        });
  }

  private static String quote(String text) {
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
