package io.freshet.core.text;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Interval;
import io.freshet.core.value.Type;
import java.util.Locale;
import java.util.UUID;

/**
 * Reads and writes values in PostgreSQL's output spelling under {@code DateStyle=ISO}, {@code
 * IntervalStyle=postgres}, {@code extra_float_digits=3} and {@code bytea_output=hex}. A date of
 * MySQL's that names no day is its own text.
 */
public final class ValueText {
  private ValueText() {}

  /**
   * The value that the text spells. A type's modifiers are not applied. A timestamptz may have any
   * offset, and is in UTC if it has none.
   *
   * @throws InvalidValueException if the text is not a value of the type
   */
  public static Object parse(String text, Type type) {
    boolean mysql = type.dialect() == Dialect.MYSQL;
    if (mysql && hasDay(type) && MysqlTimeText.namesNoDay(text)) {
      return text;
    }
    return switch (type.kind()) {
      case BOOLEAN -> parseBoolean(text);
      case SMALLINT -> NumberText.parseInteger(text, Short.MAX_VALUE, "smallint");
      case INTEGER -> NumberText.parseInteger(text, Integer.MAX_VALUE, "integer");
      case BIGINT -> NumberText.parseInteger(text, Long.MAX_VALUE, "bigint");
      case NUMERIC -> NumberText.parseNumeric(text);
      case REAL -> FloatText.parseReal(text);
      case DOUBLE -> FloatText.parseDouble(text);
      case BYTES -> BytesText.parse(text);
      case DATE -> DateTimeReader.date(text);
      case TIME -> mysql ? MysqlTimeText.time(text) : DateTimeReader.time(text);
      case TIMESTAMP -> DateTimeReader.timestamp(text);
      case TIMESTAMPTZ -> DateTimeReader.instant(text, local -> local);
      case INTERVAL -> IntervalText.parse(text);
      case ARRAY -> ArrayText.parse(text, requireNonNull(type.element()));
      case TEXT, VARCHAR, CHAR, UUID, JSON, JSONB, ENUM, OPAQUE, UNKNOWN -> text;
    };
  }

  /** The text of a value. A timestamptz is written in UTC. */
  public static String format(Object value, Type type) {
    if (value instanceof String text) {
      return text;
    }
    return switch (type.kind()) {
      case BOOLEAN -> (Boolean) value ? "t" : "f";
      case NUMERIC -> NumberText.formatNumeric(value);
      case REAL -> FloatText.format((float) (Float) value);
      case DOUBLE -> FloatText.format((double) (Double) value);
      case DATE -> DateTimeText.date((Long) value);
      case TIME -> DateTimeText.time((Long) value);
      case TIMESTAMP -> DateTimeText.timestamp((Long) value);
      case TIMESTAMPTZ -> DateTimeText.instant((Long) value, 0);
      case INTERVAL -> IntervalText.format((Interval) value);
      case ARRAY -> {
        Type element = requireNonNull(type.element());
        yield ArrayText.format((ArrayValue) value, element, item -> format(item, element));
      }
      case SMALLINT,
          INTEGER,
          BIGINT,
          BYTES,
          TEXT,
          VARCHAR,
          CHAR,
          UUID,
          JSON,
          JSONB,
          ENUM,
          OPAQUE,
          UNKNOWN ->
          value.toString();
    };
  }

  private static boolean parseBoolean(String text) {
    return switch (Blanks.strip(text).toLowerCase(Locale.ROOT)) {
      case "t", "tr", "tru", "true", "y", "ye", "yes", "on", "1" -> true;
      case "f", "fa", "fal", "fals", "false", "n", "no", "of", "off", "0" -> false;
      default -> throw InvalidValueException.syntax("boolean", text);
    };
  }

  private static boolean hasDay(Type type) {
    return switch (type.kind()) {
      case DATE, TIMESTAMP, TIMESTAMPTZ -> true;
      default -> false;
    };
  }
}
