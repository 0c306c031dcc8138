package io.freshet.mysql.catalog;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.core.value.Type.Kind;
import io.freshet.mysql.text.Words;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Makes types from MySQL's spelling of them. */
public final class Types {
  private static final List<String> SHAPES =
      List.of(
          "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geometrycollection",
          "geomcollection");

  private Types() {}

  /**
   * The type of a column.
   *
   * @param spelled as {@code information_schema} has it: {@code int(10) unsigned}
   */
  public static Type parse(String spelled, @Nullable Collation collation) {
    Words words = Words.of(spelled);
    String name = words.take().toLowerCase(Locale.ROOT);
    List<String> arguments =
        words.accept("(") ? words.list().stream().map(Words::take).toList() : List.of();
    if (name.equals("enum") || name.equals("set")) {
      return labelled(name, arguments, collation);
    }
    return of(
        name, words.has("unsigned"), arguments.stream().map(Integer::valueOf).toList(), collation);
  }

  /**
   * A type that has no labels. The display width of an integer, which changes no value, is dropped.
   */
  static Type of(
      String name, boolean unsigned, List<Integer> modifiers, @Nullable Collation collation) {
    Kind kind = kind(name, unsigned, modifiers);
    boolean integer = name.endsWith("int") && !SHAPES.contains(name);
    boolean plain =
        integer
            || name.equals("year")
            || (name.matches("time|datetime|timestamp") && modifiers.equals(List.of(0)));
    return new Type(
        kind,
        integer && unsigned ? name + " unsigned" : name,
        plain ? List.of() : modifiers,
        null,
        List.of(),
        kind == Kind.TEXT || kind == Kind.VARCHAR ? collation : null,
        true,
        Dialect.MYSQL);
  }

  static boolean isShape(Type type) {
    return SHAPES.contains(type.name());
  }

  private static Type labelled(String name, List<String> labels, @Nullable Collation collation) {
    // The catalog prints a character beyond the basic plane as "?", so such labels are not known.
    boolean known =
        collation != null
            && (!collation.name().matches("(utf8mb4|utf16|utf32|gb18030).*")
                || labels.stream().noneMatch(label -> label.contains("?")));
    return known
        ? new Type(
            name.equals("enum") ? Kind.ENUM : Kind.TEXT,
            name,
            List.of(),
            null,
            labels,
            collation,
            true,
            Dialect.MYSQL)
        : new Type(Kind.OPAQUE, name, List.of(), null, List.of(), null, true, Dialect.MYSQL);
  }

  private static Kind kind(String name, boolean unsigned, List<Integer> modifiers) {
    return switch (name) {
      case "tinyint", "year" -> Kind.SMALLINT;
      case "smallint" -> unsigned ? Kind.INTEGER : Kind.SMALLINT;
      case "mediumint" -> Kind.INTEGER;
      case "int" -> unsigned ? Kind.BIGINT : Kind.INTEGER;
      case "bigint" -> unsigned ? Kind.NUMERIC : Kind.BIGINT;
      case "bit" -> modifiers.equals(List.of(64)) ? Kind.NUMERIC : Kind.BIGINT;
      case "decimal" -> Kind.NUMERIC;
      case "float" -> Kind.REAL;
      case "double" -> Kind.DOUBLE;
      case "char", "varchar" -> Kind.VARCHAR;
      case "tinytext", "text", "mediumtext", "longtext" -> Kind.TEXT;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "vector" ->
          Kind.BYTES;
      case "date" -> Kind.DATE;
      case "datetime" -> Kind.TIMESTAMP;
      case "timestamp" -> Kind.TIMESTAMPTZ;
      case "time" -> Kind.TIME;
      case "json" -> Kind.JSON;
      case "uuid" -> Kind.UUID;
      default -> SHAPES.contains(name) ? Kind.BYTES : Kind.OPAQUE;
    };
  }
}
