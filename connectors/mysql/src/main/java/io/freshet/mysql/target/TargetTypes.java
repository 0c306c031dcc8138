package io.freshet.mysql.target;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Column;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.jdbc.storage.Decimals;
import io.freshet.jdbc.storage.JsonArrays;
import io.freshet.jdbc.storage.Storage;
import io.freshet.jdbc.storage.Types;
import io.freshet.jdbc.storage.ZeroSigns;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.DoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * MySQL's types. Its own are kept. Each limit is checked here, so that a refusal can name the row.
 */
final class TargetTypes implements Types {
  private static final int ROW_BYTES = 65_000;
  private static final int KEY_BYTES = 3_072;
  private static final int KEY_COLUMNS = 16;
  private static final int DIGITS = 65;
  private static final int SCALE = 30;
  private static final String LONGTEXT = "longtext";
  private static final Pattern SIZED = Pattern.compile("(\\w+)\\((\\d+)\\)");
  private static final Pattern INTEGER =
      Pattern.compile("(tiny|small|medium|big)?int(\\(1\\))?( unsigned)?");

  /** The servers may drop the sign of zero. */
  private static final Storage.Spelling SIGN = new ZeroSigns();

  private final Server server;

  TargetTypes(Server server) {
    this.server = server;
  }

  /** A row's columns of bounded length share 64 kB. Those that come too late are unbounded. */
  @Override
  public List<Storage> of(List<Column> columns, List<Integer> key) {
    List<Storage> storages = new ArrayList<>();
    long room = ROW_BYTES - 32L * columns.size();
    for (Column column : columns) {
      Type type = column.type();
      boolean keyed = key.contains(storages.size());
      Storage storage = storage(type, keyed);
      if (storage.type().matches("(var)?(char|binary)\\(.*")) {
        long bytes =
            storage.clause().matches("COLLATE (latin|ascii).*")
                ? keyBytes(storage) / 4
                : keyBytes(storage);
        if (bytes > room) {
          storage =
              storage.binary()
                  ? Storage.ofBytes("longblob")
                  : collated(Storage.ofText(LONGTEXT, type), type, keyed);
        } else {
          room -= bytes;
        }
      }
      storages.add(storage);
    }
    return storages;
  }

  private Storage storage(Type type, boolean keyed) {
    boolean own = type.dialect() == Dialect.MYSQL;
    int digits = type.modifiers().isEmpty() ? (own ? 0 : 6) : Math.min(6, type.modifiers().get(0));
    return switch (type.kind()) {
      case BOOLEAN ->
          Storage.of(
              "tinyint(1)",
              value -> (Boolean) value ? 1L : 0L,
              cell -> ValueText.parse((String) cell, type));
      case SMALLINT, INTEGER, BIGINT ->
          whole(
              own
                  ? type.sql()
                  : type.kind().name().toLowerCase(Locale.ROOT).replace("integer", "int"),
              type);
      case NUMERIC ->
          own && !type.name().startsWith("decimal") ? whole(type.sql(), type) : decimal(type);
      case REAL -> floating("float", number -> (float) number).through("#", "# * 1e0");
      case DOUBLE -> floating("double", number -> number);
      case BYTES -> bytes(own ? type : Type.of(Type.Kind.BYTES, "longblob"));
      case DATE -> Times.date(type);
      case TIME -> Times.time(type, digits);
      case TIMESTAMP -> Times.datetime(type, digits);
      case TIMESTAMPTZ ->
          own ? Times.timestamp(type, digits, server) : Times.datetime(type, digits);
      case INTERVAL -> text("varchar(100)", type);
      case UUID -> text("char(36)", type).withClause("COLLATE ascii_general_ci");
      case ARRAY -> JsonArrays.inText(LONGTEXT, requireNonNull(type.element()));
      case JSON -> own && !server.mariaDb() ? JsonNumbers.storage() : text(LONGTEXT, type);
      case JSONB, OPAQUE, UNKNOWN -> text(LONGTEXT, type);
      case ENUM, TEXT, VARCHAR, CHAR -> collated(string(type, keyed), type, keyed);
    };
  }

  private Storage string(Type type, boolean keyed) {
    boolean own = type.dialect() == Dialect.MYSQL;
    if (own && !type.labels().isEmpty()) {
      Set<String> labels = new HashSet<>(type.labels());
      String declared =
          type.labels().stream()
              .map(label -> "'" + label.replace("\\", "\\\\").replace("'", "''") + "'")
              .collect(Collectors.joining(",", type.name() + "(", ")"));
      return Storage.ofText(declared, type)
          .only(
              value -> type.kind() != Type.Kind.ENUM || labels.contains(value),
              "it holds only its labels");
    } else if (type.kind() == Type.Kind.ENUM && !own) {
      return text("varchar(63)", type);
    } else if (type.kind() != Type.Kind.TEXT && !type.modifiers().isEmpty()) {
      // PostgreSQL's char keeps its padding, which MySQL's would strip.
      return text(
          (own && type.name().equals("char") ? "char(" : "varchar(")
              + type.modifiers().get(0)
              + ")",
          type);
    }
    return text(
        own && type.name().endsWith("text") && keepsCollation(type, keyed) ? type.name() : LONGTEXT,
        type);
  }

  private boolean keepsCollation(Type type, boolean keyed) {
    Collation collation = type.collation();
    return type.dialect() == Dialect.MYSQL
        && !keyed
        && collation != null
        && server.collations().contains(collation.name());
  }

  /**
   * Any other column has the table's collation, which is exact. Values of a padded type never end
   * with a space.
   */
  private Storage collated(Storage storage, Type type, boolean keyed) {
    if (keepsCollation(type, keyed)) {
      return storage.withClause("COLLATE " + requireNonNull(type.collation()).name());
    }
    return storage.type().matches("(?s)(char|enum|set)\\(.*")
        ? storage.withClause("COLLATE utf8mb4_bin")
        : storage;
  }

  private static Storage text(String declared, Type type) {
    Storage storage = Storage.ofText(declared, type);
    Matcher sized = SIZED.matcher(declared);
    if (!sized.matches()) {
      return storage;
    }
    int most = Integer.parseInt(sized.group(2));
    boolean padded = sized.group(1).equals("char");
    return storage.only(
        value ->
            !(value instanceof String text)
                || (text.codePointCount(0, text.length()) <= most
                    && !(padded && text.endsWith(" "))),
        "it holds up to " + most + " characters" + (padded ? ", and no trailing space" : ""));
  }

  private static Storage bytes(Type type) {
    return Storage.ofBytes(
        switch (type.name()) {
          case "geomcollection" -> "geometrycollection";
          case "vector" -> "longblob";
          case "binary", "varbinary" -> type.modifiers().isEmpty() ? "longblob" : type.sql();
          default -> type.name();
        });
  }

  private static Storage whole(String declared, Type type) {
    return Storage.of(declared, value -> value, cell -> ValueText.parse((String) cell, type))
        .through("#", declared.matches("bit.*|year") ? "# + 0" : "#");
  }

  private static Storage decimal(Type type) {
    Decimals.Bounds wanted = Decimals.Bounds.of(type).orElse(new Decimals.Bounds(DIGITS, SCALE));
    int scale = Math.min(wanted.scale(), SCALE);
    return decimal(new Decimals.Bounds(Math.min(wanted.precision(), DIGITS), scale), type);
  }

  private static Storage decimal(Decimals.Bounds bounds, Type type) {
    return Decimals.bounded(
        "decimal(%d,%d)".formatted(bounds.precision(), bounds.scale()),
        bounds,
        type,
        number -> number);
  }

  /** It crosses as the text of a double, since the server prints a float with just six digits. */
  private static Storage floating(String declared, DoubleFunction<Object> toValue) {
    return Storage.of(
            declared,
            value -> String.valueOf(((Number) value).doubleValue()),
            cell -> toValue.apply(Double.parseDouble((String) cell)))
        .only(
            value -> Double.isFinite(((Number) value).doubleValue()),
            "it holds only finite numbers")
        .noting(SIGN);
  }

  @Override
  public Optional<Storage> adopt(Type type, Storage natural, String declared) {
    String text = "(var)?char\\(\\d+\\)|(tiny|medium|long)?text";
    if (type.kind() == Type.Kind.NUMERIC) {
      return Decimals.Bounds.declared(declared).map(bounds -> decimal(bounds, type));
    } else if (natural.type().matches(text)
        && declared.matches(text)
        && type.kind() != Type.Kind.ARRAY) {
      return Optional.of(text(declared, type));
    } else if (natural.type().startsWith("datetime") && declared.startsWith("datetime")) {
      Matcher sized = SIZED.matcher(declared);
      return Optional.of(
          Times.datetime(type, sized.matches() ? Integer.parseInt(sized.group(2)) : 0));
    }
    // The server itself refuses a number that is out of range.
    return Optional.of(natural)
        .filter(
            storage ->
                INTEGER.matcher(storage.type()).matches() && INTEGER.matcher(declared).matches());
  }

  @Override
  public Storage hash() {
    return Storage.ofBytes("binary(16)");
  }

  @Override
  public boolean holdsKey(List<Storage> key) {
    return key.size() <= KEY_COLUMNS
        && key.stream().mapToLong(TargetTypes::keyBytes).sum() <= KEY_BYTES;
  }

  /** The most bytes that a value takes in an index; too many if no index takes it whole. */
  static long keyBytes(Storage storage) {
    Matcher sized = SIZED.matcher(storage.type());
    if (sized.matches() && sized.group(1).matches("(var)?(char|binary)")) {
      return Long.parseLong(sized.group(2)) * (storage.binary() ? 1 : 4);
    }
    return storage.binary() || storage.type().matches(".*text|json") ? KEY_BYTES + 1 : 32;
  }
}
