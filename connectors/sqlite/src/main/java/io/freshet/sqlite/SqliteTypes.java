package io.freshet.sqlite;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Column;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.NonFinite;
import io.freshet.core.value.Type;
import io.freshet.jdbc.storage.Decimals;
import io.freshet.jdbc.storage.JsonArrays;
import io.freshet.jdbc.storage.Storage;
import io.freshet.jdbc.storage.Types;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/** SQLite's five kinds of value. A column that has no declared type converts none of them. */
final class SqliteTypes implements Types {
  /** A double gives back any decimal of so many digits. */
  private static final int EXACT_DIGITS = 15;

  private static final String UNTYPED = "";
  private static final String TEXT = "TEXT";
  private static final String NUMERIC = "NUMERIC";

  @Override
  public List<Storage> of(List<Column> columns, List<Integer> key) {
    return columns.stream().map(column -> storage(column.type())).toList();
  }

  private static Storage storage(Type type) {
    return switch (type.kind()) {
      case BOOLEAN ->
          Storage.of(
              "BOOLEAN",
              value -> (Boolean) value ? 1L : 0L,
              cell -> List.of(false, true).get(Math.toIntExact((Long) cell)));
      case SMALLINT, INTEGER, BIGINT -> Storage.of("INTEGER", value -> value, Long.class::cast);
      case NUMERIC -> decimal(type);
      case REAL, DOUBLE -> floating(UNTYPED, type);
      case BYTES -> Storage.ofBytes("BLOB");
      case ARRAY -> JsonArrays.inText(TEXT, requireNonNull(type.element()));
      // SQLite's date functions read an offset only with its minutes.
      case TIMESTAMPTZ ->
          Storage.of(
              TEXT,
              value -> ValueText.format(value, type).replace("+00", "+00:00"),
              cell -> ValueText.parse((String) cell, type));
      default -> Storage.ofText(TEXT, type);
    };
  }

  /** SQLite would store NaN as NULL, and in a REAL column it would drop the sign of zero. */
  private static Storage floating(String declared, Type type) {
    return Storage.of(
        declared,
        value ->
            Double.isNaN(((Number) value).doubleValue()) ? "NaN" : ((Number) value).doubleValue(),
        cell -> {
          double number = cell.equals("NaN") ? Double.NaN : ((Number) cell).doubleValue();
          return type.kind() == Type.Kind.REAL ? (Object) (float) number : (Object) number;
        });
  }

  private static Storage decimal(Type type) {
    return decimal(
        Decimals.Bounds.of(type).filter(bounds -> bounds.precision() <= EXACT_DIGITS).isPresent()
            ? NUMERIC
            : UNTYPED,
        type);
  }

  private static Storage decimal(String declared, Type type) {
    Optional<Decimals.Bounds> bounds = Decimals.Bounds.of(type);
    return Storage.of(
            declared,
            SqliteTypes::number,
            cell -> {
              Object value =
                  cell instanceof Double number
                      ? shortest(number)
                      : ValueText.parse(cell.toString(), type);
              return bounds.isEmpty()
                  ? value
                  : Decimals.SCALE.restore(value, String.valueOf(bounds.get().scale()));
            })
        .noting(bounds.isEmpty() ? Decimals.SCALE : null);
  }

  /** The decimal that a double prints as. */
  private static Object shortest(double number) {
    return ValueText.parse(ValueText.format(number, Type.DOUBLE), Type.NUMERIC);
  }

  /** A number where that is exact, and else its digits as text. */
  private static Object number(Object value) {
    if (!(value instanceof BigDecimal number)) {
      return ValueText.format(value, Type.NUMERIC);
    }
    BigDecimal plain = number.stripTrailingZeros();
    if (plain.scale() <= 0) {
      return plain.toBigInteger().bitLength() < Long.SIZE
          ? (Object) plain.longValue()
          : plain.toPlainString();
    }
    return plain.precision() <= EXACT_DIGITS && plain.scale() < 300
        ? (Object) Double.parseDouble(plain.toString())
        : plain.toPlainString();
  }

  @Override
  public Optional<Storage> adopt(Type type, Storage natural, String declared) {
    String affinity = affinity(declared);
    boolean numeric = affinity.equals(NUMERIC) || affinity.equals("INTEGER");
    if (affinity.equals(affinity(natural.type())) || affinity.equals("BLOB")) {
      return Optional.of(natural);
    }
    return Optional.ofNullable(
        switch (type.kind()) {
          case BOOLEAN, SMALLINT, INTEGER, BIGINT -> numeric ? natural : null;
          // No such text looks like a number.
          case DATE, TIME, TIMESTAMP, TIMESTAMPTZ, UUID, ARRAY -> natural;
          case REAL, DOUBLE ->
              affinity.equals(TEXT)
                  ? null
                  : floating(declared, type)
                      .only(
                          value -> !Double.valueOf(((Number) value).doubleValue()).equals(-0.0),
                          "only a column without a declared type keeps the sign of zero");
          case NUMERIC ->
              numeric
                  ? decimal(declared, type)
                      .only(
                          value -> value instanceof NonFinite || number(value) instanceof Number,
                          "only a column without a declared type keeps more than 15 digits")
                  : null;
          default -> null;
        });
  }

  /** By SQLite's rules, in their order. */
  private static String affinity(String declared) {
    String type = declared.toUpperCase(Locale.ROOT);
    if (type.contains("INT")) {
      return "INTEGER";
    } else if (type.matches("(?s).*(CHAR|CLOB|TEXT).*")) {
      return TEXT;
    } else if (type.isEmpty() || type.contains("BLOB")) {
      return "BLOB";
    }
    return type.matches("(?s).*(REAL|FLOA|DOUB).*") ? "REAL" : NUMERIC;
  }

  @Override
  public Storage hash() {
    return Storage.ofBytes("BLOB");
  }

  @Override
  public boolean holdsKey(List<Storage> key) {
    return true;
  }
}
