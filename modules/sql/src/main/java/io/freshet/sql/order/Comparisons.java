package io.freshet.sql.order;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Bytes;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.NonFinite;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.Plan;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Compares values that are not NULL, as their dialect does. Text without a collation is under C.
 */
public final class Comparisons {
  private Comparisons() {}

  /** Whether we can tell which values of the type are equal. */
  public static boolean hasEquality(Type type) {
    if (MysqlKeys.isCollated(type)) {
      return requireNonNull(type.collation()).provider() == Collation.Provider.WEIGHTS;
    }
    return switch (type.kind()) {
      case JSON, OPAQUE -> false;
      case ENUM -> true;
      case ARRAY -> hasEquality(requireNonNull(type.element()));
      default -> type.collation() == null || type.collation().deterministic();
    };
  }

  /** Whether it is text of which equal values can be spelled differently, as 'a' and 'Á' are. */
  public static boolean foldsText(Type type) {
    return MysqlKeys.isCollated(type);
  }

  /**
   * Whether this host can order the type. Whether the source agrees is for {@code
   * Resolver.requireOrder} to find.
   */
  public static boolean hasOrder(Type type) {
    if (type.element() != null) {
      return hasOrder(type.element());
    }
    return hasEquality(type) && (type.collation() == null || TextOrder.exists(type.collation()));
  }

  /** Strings that change when the order of a plan's stored keys may. */
  public static List<String> libraryVersions(Plan plan) {
    return collations(plan)
        .distinct()
        .filter(collation -> collation.provider() != Collation.Provider.BINARY)
        .filter(TextOrder::exists)
        .map(collation -> TextOrder.of(collation).version())
        .distinct()
        .sorted()
        .toList();
  }

  /** Those of the columns that reach a node which may sort. */
  private static Stream<Collation> collations(Plan plan) {
    boolean maySort =
        plan instanceof Plan.TopN
            || plan instanceof Plan.Window
            || plan instanceof Plan.Threshold
            || plan instanceof Plan.Aggregate;
    Stream<Collation> own =
        (maySort ? plan.inputs().get(0).types() : List.<Type>of())
            .stream()
                .filter(type -> type.dialect() == Dialect.POSTGRESQL)
                .map(type -> Objects.requireNonNullElse(type.element(), type).collation())
                .filter(Objects::nonNull);
    return Stream.concat(own, plan.inputs().stream().flatMap(Comparisons::collations));
  }

  /** The order of a type for which {@link #hasOrder} holds. */
  public static Comparator<Object> of(Type type) {
    if (MysqlKeys.isCollated(type)) {
      Weights weights = MysqlKeys.weights(type);
      return (a, b) -> weights.compare((String) a, (String) b);
    } else if (MysqlKeys.isDated(type)) {
      return (a, b) ->
          a instanceof Long x && b instanceof Long y
              ? Long.compare(x, y)
              : Long.compare(MysqlKeys.packed(a, type), MysqlKeys.packed(b, type));
    }
    return switch (type.kind()) {
      case BOOLEAN -> (a, b) -> Boolean.compare((Boolean) a, (Boolean) b);
      case SMALLINT, INTEGER, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
          (a, b) -> Long.compare((Long) a, (Long) b);
      case NUMERIC -> Comparisons::compareNumerics;
      case REAL, DOUBLE -> (a, b) -> Double.compare(withoutSignedZero(a), withoutSignedZero(b));
      case TEXT, VARCHAR, UNKNOWN, UUID -> {
        TextOrder order = TextOrder.of(type.collation());
        yield (a, b) -> order.compare((String) a, (String) b);
      }
      case CHAR -> {
        TextOrder order = TextOrder.of(type.collation());
        yield (a, b) -> order.compare(unpadded((String) a), unpadded((String) b));
      }
      case BYTES -> (a, b) -> ((Bytes) a).compareTo((Bytes) b);
      case INTERVAL, ENUM, JSONB, ARRAY -> {
        ValueKeys.Writer writer = ValueKeys.ordering(type);
        yield (a, b) -> writer.key(a).compareTo(writer.key(b));
      }
      case JSON, OPAQUE -> throw new IllegalArgumentException(type.sql() + " has no order");
    };
  }

  /** The equality of a type for which {@link #hasEquality} holds. It needs no collation. */
  public static BiPredicate<Object, Object> equality(Type type) {
    if (type.kind() == Type.Kind.NUMERIC) {
      return (a, b) -> compareNumerics(a, b) == 0;
    }
    UnaryOperator<Object> key = hashKey(type);
    return (a, b) -> key.apply(a).equals(key.apply(b));
  }

  /** Maps values to objects that are equal in Java exactly when the values are equal in SQL. */
  public static UnaryOperator<Object> hashKey(Type type) {
    if (MysqlKeys.isCollated(type) || MysqlKeys.isDated(type)) {
      return ValueKeys.equality(type)::key;
    }
    return switch (type.kind()) {
      case CHAR -> value -> unpadded((String) value);
      case REAL, DOUBLE -> Comparisons::withoutSignedZero;
      case NUMERIC, INTERVAL, JSONB, ARRAY, JSON, OPAQUE -> ValueKeys.equality(type)::key;
      default -> value -> value;
    };
  }

  /** A value of {@code char(n)} without its trailing blanks. */
  public static String unpadded(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  static double withoutSignedZero(Object number) {
    return ((Number) number).doubleValue() + 0.0;
  }

  private static int compareNumerics(Object a, Object b) {
    return a instanceof BigDecimal x && b instanceof BigDecimal y
        ? x.compareTo(y)
        : Integer.compare(rank(a), rank(b));
  }

  /** Where a numeric stands among the kinds of numerics: from -2 to 3. */
  static int rank(Object numeric) {
    if (numeric instanceof BigDecimal decimal) {
      return decimal.signum();
    }
    return switch ((NonFinite) numeric) {
      case NEGATIVE_INFINITY -> -2;
      case POSITIVE_INFINITY -> 2;
      case NAN -> 3;
    };
  }
}
