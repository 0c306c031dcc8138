package io.freshet.sql.function;

import io.freshet.core.value.Type;
import java.util.Locale;

/** The declared type of a function's argument or result. */
sealed interface Parameter {
  /** Whether an argument is of just this type, or for a polymorphic one of its shape. */
  boolean fits(Type argument);

  /** One type. */
  record Exact(Type type) implements Parameter {
    @Override
    public boolean fits(Type argument) {
      return Types.same(type, argument) || (isText(type) && isText(argument));
    }

    private static boolean isText(Type type) {
      return type.kind() == Type.Kind.TEXT || type.kind() == Type.Kind.VARCHAR;
    }
  }

  /** PostgreSQL's polymorphic types. */
  enum Any implements Parameter {
    ANY,
    ANYELEMENT,
    ANYNONARRAY,
    ANYARRAY,
    ANYCOMPATIBLE,
    ANYCOMPATIBLEARRAY;

    boolean isArray() {
      return this == ANYARRAY || this == ANYCOMPATIBLEARRAY;
    }

    boolean isCompatible() {
      return this == ANYCOMPATIBLE || this == ANYCOMPATIBLEARRAY;
    }

    @Override
    public boolean fits(Type argument) {
      return this == ANY || this == ANYELEMENT || isArray() == (argument.element() != null);
    }
  }

  static Parameter named(String name) {
    return name.startsWith("any")
        ? Any.valueOf(name.toUpperCase(Locale.ROOT))
        : new Exact(type(name));
  }

  private static Type type(String name) {
    if (name.endsWith("[]")) {
      return Type.arrayOf(type(name.substring(0, name.length() - 2)));
    }
    return switch (name) {
      case "boolean" -> Type.BOOLEAN;
      case "smallint" -> Type.SMALLINT;
      case "int" -> Type.INTEGER;
      case "bigint" -> Type.BIGINT;
      case "numeric" -> Type.NUMERIC;
      case "real" -> Type.REAL;
      case "float8" -> Type.DOUBLE;
      case "text" -> Type.TEXT;
      case "bpchar" -> Type.CHAR;
      case "bytea" -> Type.BYTES;
      case "date" -> Type.DATE;
      case "time" -> Type.TIME;
      case "timestamp" -> Type.TIMESTAMP;
      case "timestamptz" -> Type.TIMESTAMPTZ;
      case "interval" -> Type.INTERVAL;
      case "json" -> Type.JSON;
      case "jsonb" -> Type.JSONB;
      default -> throw new IllegalArgumentException("no type is called " + name);
    };
  }
}
