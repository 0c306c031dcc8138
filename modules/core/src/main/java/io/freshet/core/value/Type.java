package io.freshet.core.value;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A SQL type. A domain has the type of its base.
 *
 * @param kind decides which Java class holds the values
 * @param name the source's name without modifiers, fit to be written in SQL: {@code numeric}
 * @param modifiers the length, or the precision and scale; empty when there are none
 * @param element the element type of an array
 * @param labels an enum's labels, in order
 * @param collation how text is compared; null for other types
 * @param builtIn false for a user's or an extension's type, which a target may lack
 * @param dialect whose type it is, which says what its name means
 */
public record Type(
    Kind kind,
    String name,
    List<Integer> modifiers,
    @Nullable Type element,
    List<String> labels,
    @Nullable Collation collation,
    boolean builtIn,
    Dialect dialect) {

  /** The families of types. Each names the class of its values; SQL's NULL is Java's null. */
  public enum Kind {
    /** {@link Boolean}. */
    BOOLEAN,
    /** {@link Long}. */
    SMALLINT,
    /** {@link Long}. */
    INTEGER,
    /** {@link Long}. */
    BIGINT,
    /** {@link java.math.BigDecimal} with a scale of zero or more, or {@link NonFinite}. */
    NUMERIC,
    /** {@link Float}. */
    REAL,
    /** {@link Double}. */
    DOUBLE,
    /** {@link String}. */
    TEXT,
    /** {@link String}. */
    VARCHAR,
    /** {@link String}, with its padding. */
    CHAR,
    /** {@link Bytes}. */
    BYTES,
    /** {@link Long} days since 2000-01-01; the least and greatest long are the infinities. */
    DATE,
    /** {@link Long} microseconds since midnight. */
    TIME,
    /** {@link Long} microseconds since 2000-01-01 00:00, with infinities as for dates. */
    TIMESTAMP,
    /** As {@link #TIMESTAMP}, in UTC. */
    TIMESTAMPTZ,
    /** {@link Interval}. */
    INTERVAL,
    /** {@link String}, in lower case with hyphens. */
    UUID,
    /** {@link String}, as written. */
    JSON,
    /** {@link String}, as the source prints it. */
    JSONB,
    /** {@link String}, the label. */
    ENUM,
    /** {@link ArrayValue}. */
    ARRAY,
    /** {@link String}, as the source prints it. Such a value is carried but not computed with. */
    OPAQUE,
    /** {@link String}: a literal that has not yet taken a type from its context. */
    UNKNOWN
  }

  public static final Type BOOLEAN = of(Kind.BOOLEAN, "boolean");
  public static final Type SMALLINT = of(Kind.SMALLINT, "smallint");
  public static final Type INTEGER = of(Kind.INTEGER, "integer");
  public static final Type BIGINT = of(Kind.BIGINT, "bigint");
  public static final Type NUMERIC = of(Kind.NUMERIC, "numeric");
  public static final Type REAL = of(Kind.REAL, "real");
  public static final Type DOUBLE = of(Kind.DOUBLE, "double precision");
  public static final Type TEXT = of(Kind.TEXT, "text");
  public static final Type VARCHAR = of(Kind.VARCHAR, "character varying");
  public static final Type CHAR = of(Kind.CHAR, "bpchar");
  public static final Type BYTES = of(Kind.BYTES, "bytea");
  public static final Type DATE = of(Kind.DATE, "date");
  public static final Type TIME = of(Kind.TIME, "time");
  public static final Type TIMESTAMP = of(Kind.TIMESTAMP, "timestamp");
  public static final Type TIMESTAMPTZ = of(Kind.TIMESTAMPTZ, "timestamptz");
  public static final Type INTERVAL = of(Kind.INTERVAL, "interval");
  public static final Type UUID = of(Kind.UUID, "uuid");
  public static final Type JSON = of(Kind.JSON, "json");
  public static final Type JSONB = of(Kind.JSONB, "jsonb");
  public static final Type UNKNOWN = of(Kind.UNKNOWN, "unknown");

  public Type {
    modifiers = List.copyOf(modifiers);
    labels = List.copyOf(labels);
  }

  /** One of PostgreSQL's. */
  public Type(
      Kind kind,
      String name,
      List<Integer> modifiers,
      @Nullable Type element,
      List<String> labels,
      @Nullable Collation collation,
      boolean builtIn) {
    this(kind, name, modifiers, element, labels, collation, builtIn, Dialect.POSTGRESQL);
  }

  /** A built-in type of PostgreSQL's, without modifiers or collation. */
  public static Type of(Kind kind, String name) {
    return new Type(kind, name, List.of(), null, List.of(), null, true);
  }

  /** An array of the element type, which keeps the modifiers and the collation. */
  public static Type arrayOf(Type element) {
    return new Type(
        Kind.ARRAY, element.name + "[]", List.of(), element, List.of(), null, element.builtIn);
  }

  public Type withModifiers(List<Integer> modifiers) {
    return new Type(kind, name, modifiers, element, labels, collation, builtIn, dialect);
  }

  public Type withCollation(@Nullable Collation collation) {
    return new Type(kind, name, modifiers, element, labels, collation, builtIn, dialect);
  }

  /** The type as a column definition writes it: {@code numeric(12,2)[]}. */
  public String sql() {
    if (element != null) {
      return element.sql() + "[]";
    }
    return modifiers.isEmpty()
        ? name
        : modifiers.stream().map(String::valueOf).collect(Collectors.joining(",", name + "(", ")"));
  }
}
