package io.freshet.duckdb;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Column;
import io.freshet.core.text.DateTimes;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Interval;
import io.freshet.core.value.Type;
import io.freshet.jdbc.storage.Decimals;
import io.freshet.jdbc.storage.JsonArrays;
import io.freshet.jdbc.storage.Storage;
import io.freshet.jdbc.storage.Types;
import io.freshet.jdbc.storage.ZeroSigns;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;

/** DuckDB's types. Times cross as numbers, since its calendar and spelling are not PostgreSQL's. */
final class DuckdbTypes implements Types {
  private static final int DIGITS = 38;
  private static final int NARROW_DIGITS = 18;
  private static final long UNIX_MICROS = DateTimes.UNIX_DAYS * DateTimes.DAY;
  private static final String AS_TEXT = "CAST(# AS VARCHAR)";
  private static final String NO_ODD_DATES = "it holds no zero or invalid date";

  /** DuckDB's compression takes 0 and -0 for one value. */
  private static final Storage.Spelling SIGN = new ZeroSigns();

  /** An escape in JSON: a pair of surrogates, one alone, which is the group, or any other. */
  private static final Pattern ESCAPE =
      Pattern.compile("(?i)\\\\(?:ud[89ab]..\\\\ud[c-f]..|(ud[89a-f]..)|.)");

  @Override
  public List<Storage> of(List<Column> columns, List<Integer> key) {
    return columns.stream().map(column -> storage(column.type())).toList();
  }

  private static Storage storage(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> cast("BOOLEAN", type);
      case SMALLINT -> cast("SMALLINT", type);
      case INTEGER -> cast("INTEGER", type);
      case BIGINT -> cast("BIGINT", type);
      case REAL -> cast("FLOAT", type).noting(SIGN);
      case DOUBLE -> cast("DOUBLE", type).noting(SIGN);
      case NUMERIC -> numeric(type);
      case UUID -> cast("UUID", type);
      case JSON, JSONB ->
          cast("JSON", type)
              .only(
                  value ->
                      ESCAPE
                          .matcher((String) value)
                          .results()
                          .allMatch(escape -> escape.group(1) == null),
                  "it holds no JSON with half of a surrogate pair");
      case BYTES ->
          Storage.of(
                  "BLOB",
                  value -> Base64.getEncoder().encodeToString(((Bytes) value).array()),
                  cell -> new Bytes(Base64.getDecoder().decode((String) cell)))
              .through("from_base64(#)", "to_base64(#)");
      case DATE ->
          counted("DATE", "DATE '2000-01-01' + CAST(# AS INTEGER)", "# - DATE '2000-01-01'", 0);
      case TIMESTAMP -> timestamp("TIMESTAMP", "make_timestamp(CAST(# AS BIGINT))");
      case TIMESTAMPTZ ->
          timestamp("TIMESTAMP WITH TIME ZONE", "make_timestamptz(CAST(# AS BIGINT))");
      case TIME ->
          type.dialect() == Dialect.MYSQL
              ? interval(value -> new Interval(0, 0, (Long) value), DuckdbTypes::time)
              : cast("TIME", type);
      case INTERVAL ->
          interval(Interval.class::cast, span -> span)
              .only(value -> !((Interval) value).isInfinite(), "it holds no infinite interval");
      case ARRAY -> list(requireNonNull(type.element()));
      case TEXT, VARCHAR, CHAR, ENUM, OPAQUE, UNKNOWN -> Storage.ofText("VARCHAR", type);
    };
  }

  private static Storage cast(String declared, Type type) {
    return cast(Storage.ofText(declared, type));
  }

  private static Storage cast(Storage storage) {
    return storage.through("CAST(# AS " + storage.type() + ")", AS_TEXT);
  }

  private static Storage numeric(Type type) {
    if (type.dialect() == Dialect.MYSQL && !type.name().startsWith("decimal")) {
      return cast("UBIGINT", type);
    }
    return Decimals.Bounds.of(type)
        .filter(bounds -> bounds.precision() <= DIGITS)
        .map(bounds -> decimal(bounds, type))
        .orElseGet(() -> sized(type, 0));
  }

  private static Storage decimal(Decimals.Bounds bounds, Type type) {
    String declared = "DECIMAL(%d,%d)".formatted(bounds.precision(), bounds.scale());
    Storage storage = Decimals.bounded(declared, bounds, type, BigDecimal::toPlainString);
    if (bounds.precision() <= NARROW_DIGITS) {
      return cast(storage);
    }
    // DuckDB parses a wide decimal over ten times as slowly as it does its digits without the
    // point.
    return storage.through(
        "CAST(CAST(CAST(replace(#, '.', '') AS HUGEINT) AS DECIMAL(38,0)) * CAST('%s' AS DECIMAL(%d,%d)) AS %s)"
            .formatted(
                BigDecimal.ONE.movePointLeft(bounds.scale()).toPlainString(),
                Math.max(1, bounds.scale()),
                bounds.scale(),
                declared),
        AS_TEXT);
  }

  private static Storage sized(Type type, int scale) {
    return decimal(new Decimals.Bounds(DIGITS, scale), type)
        .noting(Decimals.SCALE)
        .sized(new Storage.Sizing(DIGITS, other -> sized(type, other)));
  }

  private static Storage timestamp(String declared, String writing) {
    return counted(declared, writing, "epoch_us(#)", UNIX_MICROS)
        .only(
            value ->
                !(value instanceof Long micros)
                    || micros == Long.MAX_VALUE
                    || micros < Long.MAX_VALUE - UNIX_MICROS - DateTimes.DAY * 10,
            "it holds no time after the year 294246");
  }

  /** A date or a timestamp, as a count that is ahead of ours by an offset, or as an infinity. */
  private static Storage counted(String declared, String writing, String reading, long offset) {
    return Storage.of(
            declared,
            value ->
                DateTimes.isInfinite((Long) value)
                    ? ValueText.format(value, Type.DATE)
                    : String.valueOf((Long) value + offset),
            cell ->
                ((String) cell).endsWith("y")
                    ? ValueText.parse((String) cell, Type.DATE)
                    : (Object) (Long.parseLong((String) cell) - offset))
        // The cell appears once, so that it can be a parameter.
        .through(
            "list_transform([CAST(# AS VARCHAR)], lambda t: CASE WHEN suffix(t, 'y') THEN CAST(t AS %s) ELSE %s END)[1]"
                .formatted(declared, writing.replace("#", "t")),
            "CASE WHEN isinf(#) THEN %s ELSE CAST(%s AS VARCHAR) END".formatted(AS_TEXT, reading))
        .only(Long.class::isInstance, NO_ODD_DATES);
  }

  private static Storage interval(
      Function<Object, Interval> toInterval, Function<Interval, Object> toValue) {
    return Storage.of(
            "INTERVAL",
            value -> {
              Interval span = toInterval.apply(value);
              return span.months() + " " + span.days() + " " + span.micros();
            },
            cell -> {
              long[] parts =
                  Arrays.stream(((String) cell).split(" ")).mapToLong(Long::parseLong).toArray();
              return toValue.apply(new Interval((int) parts[0], (int) parts[1], parts[2]));
            })
        .through(
            "to_months(CAST(split_part(#, ' ', 1) AS INTEGER)) + to_days(CAST(split_part(#, ' ', 2) AS INTEGER)) + to_microseconds(CAST(split_part(#, ' ', 3) AS BIGINT))",
            "(year(#) * 12 + month(#)) || ' ' || day(#) || ' ' || (hour(#) * 3600000000 + minute(#) * 60000000 + microsecond(#))");
  }

  /** Decimals without a fixed scale are text here, where each keeps its own. */
  private static Storage list(Type type) {
    Storage natural = storage(type);
    Storage element = natural.sizing() == null ? natural : Storage.ofText("VARCHAR", type);
    return Storage.of(
            element.type() + "[]",
            value ->
                JsonArrays.write(
                    (ArrayValue) value,
                    item -> (String) element.toCell().apply(item),
                    item -> false),
            cell -> JsonArrays.read((String) cell, element.toValue()::apply))
        .through(
            "list_transform(from_json(#, '[\"VARCHAR\"]'), lambda item: "
                + element.write("item")
                + ")",
            "CAST(to_json(list_transform(#, lambda item: "
                + element.read("item")
                + ")) AS VARCHAR)")
        .only(
            value -> ((ArrayValue) value).dimensions().size() <= 1,
            "it holds only arrays of one dimension")
        .noting(element.spelling());
  }

  @Override
  public Optional<Storage> adopt(Type type, Storage natural, String declared) {
    return Decimals.Bounds.declared(declared)
        .filter(bounds -> type.kind() == Type.Kind.NUMERIC)
        .map(
            bounds ->
                natural.sizing() != null && bounds.precision() == DIGITS
                    ? sized(type, bounds.scale())
                    : decimal(bounds, type));
  }

  @Override
  public Storage hash() {
    return Storage.of(
            "UUID",
            value -> HexFormat.of().formatHex(((Bytes) value).array()),
            cell -> new Bytes(HexFormat.of().parseHex((String) cell)))
        .through("CAST(# AS UUID)", "replace(" + AS_TEXT + ", '-', '')");
  }

  @Override
  public boolean holdsKey(List<Storage> key) {
    return key.stream().noneMatch(storage -> storage.type().equals("INTERVAL"));
  }

  @Override
  public boolean seeksCompositeKeys() {
    return false;
  }

  private static Object time(Interval span) {
    if (span.months() != 0 || span.days() != 0) {
      throw new IllegalArgumentException("not a time");
    }
    return span.micros();
  }
}
