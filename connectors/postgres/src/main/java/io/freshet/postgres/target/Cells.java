package io.freshet.postgres.target;

import io.freshet.core.text.ValueText;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Interval;
import io.freshet.core.value.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;

/**
 * How this target holds the values of one of a view's types, which may be MySQL's.
 *
 * <p>The text of a value that the column cannot hold starts with {@link #MISFIT}, as no other text
 * does. So staging takes it, and its deletion takes it back, but no cast ever sees it.
 */
final class Cells {
  static final String MISFIT = "\0";

  private static final int LONGEST_VARCHAR = 10_485_760;

  private final Type own;
  private final Type stored;

  Cells(Type own) {
    this.own = own;
    this.stored = own.dialect() == Dialect.POSTGRESQL ? own : translate(own);
  }

  /** The column's type, which is PostgreSQL's. */
  Type stored() {
    return stored;
  }

  String format(Object value) {
    String text =
        value instanceof String written
            ? written
            : ValueText.format(isDuration() ? new Interval(0, 0, (Long) value) : value, stored);
    return holds(value) ? text : MISFIT + text;
  }

  Object parse(String cell) {
    if (cell.startsWith(MISFIT)) {
      String text = cell.substring(MISFIT.length());
      return stored.kind() == Type.Kind.NUMERIC ? ValueText.parse(text, stored) : text;
    }
    Object value = ValueText.parse(cell, stored);
    // An interval with days or months is someone else's, and must differ from the view's value.
    return isDuration() && value instanceof Interval span && span.months() == 0 && span.days() == 0
        ? span.micros()
        : value;
  }

  /** MySQL's TIME may be negative, or longer than a day. */
  private boolean isDuration() {
    return own.kind() == Type.Kind.TIME && stored.kind() == Type.Kind.INTERVAL;
  }

  /** A cast would cut or round a value that its modifiers have no room for. */
  private boolean holds(Object value) {
    List<Integer> limits = stored.modifiers();
    if (own.dialect() == Dialect.POSTGRESQL) {
      return true;
    } else if (value instanceof BigDecimal number && !limits.isEmpty()) {
      return number.stripTrailingZeros().scale() <= limits.get(1)
          && number.abs().compareTo(BigDecimal.TEN.pow(limits.get(0) - limits.get(1))) < 0;
    } else if (value instanceof String text) {
      return switch (stored.kind()) {
        case DATE, TIMESTAMP, TIMESTAMPTZ -> false;
        default ->
            !text.contains(MISFIT)
                && (limits.isEmpty() || text.codePointCount(0, text.length()) <= limits.get(0));
      };
    }
    return true;
  }

  /** No collation of MySQL's is one of PostgreSQL's, so text takes the database's own. */
  private static Type translate(Type type) {
    List<Integer> limits = type.modifiers();
    return switch (type.kind()) {
      case BOOLEAN -> Type.BOOLEAN;
      case SMALLINT -> Type.SMALLINT;
      case INTEGER -> Type.INTEGER;
      case BIGINT -> Type.BIGINT;
      case NUMERIC ->
          Type.NUMERIC.withModifiers(
              type.name().startsWith("bi")
                  ? List.of(20, 0)
                  : limits.size() == 2 && limits.get(0) >= Math.max(1, limits.get(1))
                      ? limits
                      : List.of());
      case REAL -> Type.REAL;
      case DOUBLE -> Type.DOUBLE;
      case VARCHAR, CHAR ->
          limits.size() == 1 && limits.get(0) > 0 && limits.get(0) <= LONGEST_VARCHAR
              ? Type.VARCHAR.withModifiers(limits)
              : Type.TEXT;
      case BYTES -> Type.BYTES;
      case DATE -> Type.DATE;
      case TIME, INTERVAL -> Type.INTERVAL;
      case TIMESTAMP -> Type.TIMESTAMP;
      case TIMESTAMPTZ -> Type.TIMESTAMPTZ;
      case UUID -> Type.UUID;
      case JSON, JSONB -> Type.JSON;
      case TEXT, ENUM, ARRAY, OPAQUE, UNKNOWN -> Type.TEXT;
    };
  }
}
