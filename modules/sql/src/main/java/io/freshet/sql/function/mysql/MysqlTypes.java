package io.freshet.sql.function.mysql;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.core.value.Type.Kind;
import io.freshet.sql.plan.Expression;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** What MySQL's types mean to a computation, and the types of computed values. */
public final class MysqlTypes {
  public static final Type BIGINT = of(Kind.BIGINT, "bigint");
  public static final Type UNSIGNED = of(Kind.NUMERIC, "bigint unsigned");

  /** An unsigned number that stays far from the limit, which a signed BIGINT can hold. */
  public static final Type SMALL_UNSIGNED = of(Kind.BIGINT, "int unsigned");

  public static final Type DOUBLE = of(Kind.DOUBLE, "double");
  public static final Type BYTES = of(Kind.BYTES, "varbinary");
  public static final Type DATE = of(Kind.DATE, "date");

  /** The most digits of a DECIMAL, and the most after its point. */
  public static final int PRECISION = 65;

  public static final int SCALE = 30;

  /** The types that compute alike. */
  public enum Family {
    /** A bare NULL. */
    NULL,
    /** A condition, which is the number 1 or 0 wherever a value is wanted. */
    TRUTH,
    INTEGER,
    DECIMAL,
    FLOAT,
    TEXT,
    BYTES,
    DATE,
    /** DATETIME and TIMESTAMP. */
    DATETIME,
    TIME,
    OTHER;

    public boolean isExact() {
      return this == TRUTH || this == INTEGER || this == DECIMAL;
    }

    public boolean isNumber() {
      return isExact() || this == FLOAT;
    }

    public boolean hasDay() {
      return this == DATE || this == DATETIME;
    }
  }

  /** How a decimal's digits relate to the scale of its type, from the tamest to the wildest. */
  public enum Digits {
    /** Just as many. */
    FIRM("decimal"),
    /** Perhaps fewer, or more that are zero. */
    UNEVEN("decimal of several scales"),
    /** Perhaps more: a quotient keeps further digits until it is stored or shown. */
    HIDDEN("unrounded decimal"),
    /** Hidden digits that the source keeps or drops as its plan happens to store the value. */
    DOUBTFUL("perhaps unrounded decimal");

    private final String typeName;

    Digits(String typeName) {
      this.typeName = typeName;
    }

    public Digits or(Digits other) {
      return compareTo(other) >= 0 ? this : other;
    }

    public boolean hidesAny() {
      return compareTo(HIDDEN) >= 0;
    }
  }

  private MysqlTypes() {}

  public static Type of(Kind kind, String name, Integer... modifiers) {
    return new Type(kind, name, List.of(modifiers), null, List.of(), null, true, Dialect.MYSQL);
  }

  public static Type decimal(int scale, Digits digits) {
    Type whole = of(Kind.NUMERIC, digits.typeName);
    return scale == 0 ? whole : whole.withModifiers(List.of(PRECISION, scale));
  }

  public static Type datetime(int fraction) {
    return of(Kind.TIMESTAMP, "datetime", fraction);
  }

  public static Type time(int fraction) {
    return of(Kind.TIME, "time", fraction);
  }

  public static Family family(Type type) {
    return switch (type.kind()) {
      case UNKNOWN -> Family.NULL;
      case BOOLEAN -> Family.TRUTH;
      case SMALLINT, INTEGER, BIGINT -> Family.INTEGER;
      case NUMERIC -> type.name().contains("decimal") ? Family.DECIMAL : Family.INTEGER;
      case REAL, DOUBLE -> Family.FLOAT;
      case TEXT, VARCHAR, CHAR, ENUM -> type.collation() == null ? Family.OTHER : Family.TEXT;
      case BYTES -> is(type, "(var)?binary|\\w*blob") ? Family.BYTES : Family.OTHER;
      case DATE -> Family.DATE;
      case TIMESTAMP, TIMESTAMPTZ -> Family.DATETIME;
      case TIME -> Family.TIME;
      case INTERVAL, UUID, JSON, JSONB, ARRAY, OPAQUE -> Family.OTHER;
    };
  }

  public static Family family(Expression value) {
    return family(value.type());
  }

  /** Whether the first word of the type's name matches. */
  public static boolean is(Type type, String pattern) {
    return type.name().split("[ (]", 2)[0].matches(pattern);
  }

  public static boolean isUnsigned(Type type) {
    return type.name().contains("unsigned") || is(type, "bit|year");
  }

  /** The digits after the point, of a number or of the seconds. */
  public static int scale(Type type) {
    List<Integer> modifiers = type.modifiers();
    return switch (family(type)) {
      case DECIMAL -> modifiers.size() > 1 ? modifiers.get(1) : 0;
      case DATETIME, TIME -> modifiers.isEmpty() ? 0 : modifiers.get(0);
      default -> 0;
    };
  }

  public static Digits digits(Type type) {
    return Arrays.stream(Digits.values())
        .filter(digits -> digits.typeName.equals(type.name()))
        .findFirst()
        .orElse(Digits.FIRM);
  }

  /** The character set of text, with which the name of its collation starts. */
  public static String charset(Type type) {
    return charset(requireNonNull(type.collation()).name());
  }

  public static String charset(String collation) {
    String charset = collation.split("_", 2)[0];
    return charset.equals("utf8") ? "utf8mb3" : charset;
  }
}
