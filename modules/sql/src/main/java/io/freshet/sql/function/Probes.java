package io.freshet.sql.function;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.order.CollationProbe;
import io.freshet.sql.order.Comparisons;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the source whether it computes as this host does, once for each question. */
final class Probes implements SourceTraits {

  private static final int SAMPLES = 50_000;

  /** Latin, Greek and Cyrillic letters, with words whose case depends on a language or a place. */
  private static final String LETTERS =
      Stream.of(
              IntStream.range(1, 0x180),
              IntStream.range(0x3AC, 0x3CF),
              IntStream.range(0x400, 0x460))
          .flatMapToInt(range -> range)
          .mapToObj(Character::toString)
          .collect(Collectors.joining("", "", " ΟΔΟΣ ijs 日本 ٣"));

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
    return probed(timeZone(), Zone.ofSetting(timeZone()));
  }

  private String timeZone() {
    if (timeZone == null) {
      timeZone = catalog.timeZone();
    }
    return timeZone;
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

  /** Since version 18, what an abbreviation means depends on the zone of the session. */
  private boolean hasSameOffsets(String name, Zone zone) {
    List<Long> seconds = zone.telltaleSeconds();
    String offsets =
        catalog.evaluate(
            """
            string_agg((extract(epoch FROM to_timestamp(s) AT TIME ZONE %s) - s)::int::text, ','
              ORDER BY n)
            FROM set_config('TimeZone', %s, true), unnest(ARRAY%s::bigint[]) WITH ORDINALITY t (s, n)
            """
                .formatted(quote(name), quote(timeZone()), seconds));
    return offsets.equals(zone.offsetsAt(seconds));
  }

  @Override
  public Comparator<Object> order(Type type) {
    Types.requireEquality(type);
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
          NotFastException.USE_C);
    }
    return Comparisons.of(type);
  }

  @Override
  public Letters letters(Collation collation) {
    if (!Letters.isAscii(collation)
        && !agrees(List.of("letters", collation), () -> hasSameLetters(collation))) {
      throw new NotFastException(
          "letter case or classes under the collation "
              + collation.locale()
              + ", which this host does not have as the source does",
          NotFastException.USE_C);
    }
    return Letters.of(collation);
  }

  private boolean hasSameLetters(Collation collation) {
    if (!Letters.exists(collation)) {
      return false;
    }
    Letters letters = Letters.of(collation);
    StringJoiner question = new StringJoiner(" || ").add("lower(s)").add("upper(s)");
    StringBuilder expected = new StringBuilder(letters.lower(LETTERS) + letters.upper(LETTERS));
    for (String className : List.of("alpha", "digit", "space")) {
      question.add("regexp_replace(s, '[^[:" + className + ":]]', '', 'g')");
      LETTERS.codePoints().filter(letters.members(className)).forEach(expected::appendCodePoint);
    }
    String from =
        " FROM (SELECT %s COLLATE \"%s\") t (s)"
            .formatted(quote(LETTERS), collation.name().replace("\"", "\"\""));
    return catalog.evaluate(question + from).contentEquals(expected);
  }

  @Override
  public DoubleBinaryOperator mathematics(String name) {
    if (!agrees(name, () -> hasSameResults(name))) {
      throw new NotFastException(
          name
              + " of a floating-point number, which this host's C library rounds unlike the source's",
          null);
    }
    return Libm.function(name);
  }

  /**
   * Two good libraries differ in few results, so the sample is large and only its digest is sent.
   */
  private boolean hasSameResults(String name) {
    int range = name.matches("asin|acos") ? 1 : 50;
    ByteBuffer results = ByteBuffer.allocate(SAMPLES * Double.BYTES);
    try {
      DoubleBinaryOperator function = Libm.function(name);
      for (int i = 1; i <= SAMPLES; i++) {
        results.putDouble(function.applyAsDouble((double) i / SAMPLES * range, 1.7));
      }
    } catch (LinkageError e) {
      return false;
    }
    String digest =
        catalog.evaluate(
            "md5(string_agg(float8send(%s(i::float8 / %d * %d%s)), '' ORDER BY i)) FROM generate_series(1, %2$d) i"
                .formatted(name, SAMPLES, range, name.matches("power|atan2") ? ", 1.7" : ""));
    return digest.equals(BytesFunctions.md5(results.array()));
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
