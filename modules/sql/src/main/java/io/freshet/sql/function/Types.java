package io.freshet.sql.function;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.core.value.Type.Kind;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.plan.Expression;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's rules about types: their categories, implicit casts and common types. */
final class Types {
  /** Types convert implicitly, and share a column, only within a category. */
  enum Category {
    NUMBER,
    STRING,
    MOMENT,
    SPAN,
    BOOLEAN,
    ARRAY,
    OTHER,
    POLYMORPHIC
  }

  private static final List<Kind> NUMBERS =
      List.of(Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT, Kind.NUMERIC, Kind.REAL, Kind.DOUBLE);
  private static final List<Kind> DAYS = List.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ);

  private Types() {}

  static Category category(Type type) {
    return switch (type.kind()) {
      case SMALLINT, INTEGER, BIGINT, NUMERIC, REAL, DOUBLE -> Category.NUMBER;
      case TEXT, VARCHAR, CHAR -> Category.STRING;
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Category.MOMENT;
      case INTERVAL -> Category.SPAN;
      case BOOLEAN -> Category.BOOLEAN;
      case ARRAY -> Category.ARRAY;
      case BYTES, UUID, JSON, JSONB, ENUM, OPAQUE, UNKNOWN -> Category.OTHER;
    };
  }

  static boolean isPreferred(Type type) {
    return switch (type.kind()) {
      case DOUBLE, TEXT, TIMESTAMPTZ, INTERVAL, BOOLEAN -> true;
      default -> false;
    };
  }

  static boolean isUnknown(Type type) {
    return type.kind() == Kind.UNKNOWN;
  }

  static boolean isString(Type type) {
    return category(type) == Category.STRING;
  }

  static boolean isInteger(Type type) {
    return type.kind() == Kind.SMALLINT
        || type.kind() == Kind.INTEGER
        || type.kind() == Kind.BIGINT;
  }

  static boolean isFloat(Type type) {
    return type.kind() == Kind.REAL || type.kind() == Kind.DOUBLE;
  }

  /** Whether the type is date, timestamp or timestamptz. */
  static boolean hasDay(Type type) {
    return DAYS.contains(type.kind());
  }

  /** An array's element type, or any other type itself. */
  static Type scalar(Type type) {
    return type.element() == null ? type : type.element();
  }

  /** Whether two types differ at most in modifiers and collation. */
  static boolean same(Type a, Type b) {
    return a.kind() == b.kind()
        && switch (a.kind()) {
          case ARRAY -> same(scalar(a), scalar(b));
          case ENUM, OPAQUE -> a.name().equals(b.name());
          default -> true;
        };
  }

  static Type withoutModifiers(Type type) {
    if (type.element() != null) {
      return Type.arrayOf(withoutModifiers(type.element()));
    }
    // An interval's fields are part of its name.
    return type.kind() == Kind.INTERVAL ? Type.INTERVAL : type.withModifiers(List.of());
  }

  /** The type under a collation, if it is one that has a collation. */
  static Type collated(Type type, @Nullable Collation collation) {
    if (type.element() != null) {
      return Type.arrayOf(collated(type.element(), collation));
    }
    return isString(type) ? type.withCollation(collation) : type;
  }

  static boolean convertsImplicitly(Type from, Type to) {
    if (isUnknown(from) || same(from, to) || (isString(from) && isString(to))) {
      return true;
    }
    if (from.element() != null && to.element() != null) {
      return convertsImplicitly(from.element(), to.element());
    }
    return rises(NUMBERS, from, to)
        || rises(DAYS, from, to)
        || (from.kind() == Kind.TIME && to.kind() == Kind.INTERVAL);
  }

  private static boolean rises(List<Kind> ladder, Type from, Type to) {
    return ladder.contains(from.kind()) && ladder.indexOf(from.kind()) < ladder.indexOf(to.kind());
  }

  /** The type that UNION or CASE gives to values of these types, without modifiers. */
  static Optional<Type> common(List<Type> types) {
    Type best = Type.UNKNOWN;
    for (Type type : types) {
      if (isUnknown(type)) {
        continue;
      }
      if (isUnknown(best)) {
        best = type;
      } else if (category(type) != category(best)) {
        return Optional.empty();
      } else if (!isPreferred(best)
          && convertsImplicitly(best, type)
          && !convertsImplicitly(type, best)) {
        best = type;
      }
    }
    Type common = isUnknown(best) ? Type.TEXT : withoutModifiers(best);
    return types.stream().allMatch(type -> convertsImplicitly(type, common))
        ? Optional.of(common)
        : Optional.empty();
  }

  /** The type in which PostgreSQL's comparison operators, cross-type ones included, compare. */
  static Optional<Type> compared(Type left, Type right) {
    if (left.kind() == Kind.ARRAY && right.kind() == Kind.ARRAY && !same(left, right)) {
      return Optional.empty();
    }
    Type a = isUnknown(left) ? right : left;
    Type b = isUnknown(right) ? left : right;
    if (isUnknown(a) || same(a, b)) {
      return common(List.of(a));
    }
    if (isString(a) && isString(b)) {
      return Optional.of(a.kind() == Kind.TEXT || b.kind() == Kind.TEXT ? Type.TEXT : Type.CHAR);
    }
    if (convertsImplicitly(a, b) || convertsImplicitly(b, a)) {
      Type wider = convertsImplicitly(a, b) ? b : a;
      return Optional.of(isFloat(wider) ? Type.DOUBLE : withoutModifiers(wider));
    }
    return Optional.empty();
  }

  static List<Type> of(List<Expression> expressions) {
    return expressions.stream().map(Expression::type).toList();
  }

  /** The types' names, for a message. */
  static String names(List<Type> types) {
    return types.stream().map(Type::name).collect(Collectors.joining(", "));
  }

  /** Refuses a type whose values we cannot group or join as the source does. */
  static void requireEquality(Type type) {
    if (Comparisons.hasEquality(type)) {
      return;
    }
    Collation collation = scalar(type).collation();
    throw collation == null
        ? new NotFastException("comparing values of type " + type.name(), null)
        : new NotFastException(
            "comparing text under the collation " + collation.name(), NotFastException.USE_C);
  }
}
