package io.freshet.sql.mysql;

import static io.freshet.sql.function.mysql.MysqlTypes.family;
import static io.freshet.sql.function.mysql.MysqlTypes.scale;

import io.freshet.core.value.Type;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.function.mysql.MysqlTypes.Digits;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import io.freshet.sql.plan.Expression;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Types values as they are summed, stored and shown. The source keeps more digits of a quotient
 * than it shows, until it stores the value in a temporary table. Where only its plan decides
 * whether it does, a decimal is {@link Digits#DOUBTFUL}, and arithmetic with it is refused.
 */
public final class StoringRules {
  private final Session session;
  private final Collations collations;
  private final Conversions conversions;
  private final NumberRules numbers;

  StoringRules(
      Session session, Collations collations, Conversions conversions, NumberRules numbers) {
    this.session = session;
    this.collations = collations;
    this.conversions = conversions;
    this.numbers = numbers;
  }

  /** A value that the source is sure to store. */
  public Expression stored(Expression value) {
    return Conversions.settled(value);
  }

  /** A value that the source may store, or may compute where it is used. */
  public Expression perhapsStored(Expression value) {
    Type type = value.type();
    return MysqlTypes.digits(type) == Digits.HIDDEN
        ? Conversions.as(value, MysqlTypes.decimal(scale(type), Digits.DOUBTFUL))
        : value;
  }

  /** The value of a scalar subquery, which MariaDB may keep in a cache. */
  public Expression ofSubquery(Expression value) {
    return MysqlTypes.digits(value.type()).hidesAny() && session.isMariaDb()
        ? perhapsStored(value)
        : value;
  }

  /** A value that MIN, LAG or their like picks from one of the rows. */
  public Expression picked(Expression value) {
    Type type = value.type();
    return switch (family(type)) {
      case TEXT -> conversions.text(value, collations.common(List.of(value)));
      case TRUTH -> Conversions.number(value);
      case DECIMAL ->
          MysqlTypes.digits(type).hidesAny()
              ? Conversions.settled(value, Digits.DOUBTFUL)
              : Conversions.settled(value);
      default -> {
        if (MysqlTypes.is(type, "bit")) {
          throw Conversions.unsupported(value, "here", "add 0 to it first");
        }
        yield value;
      }
    };
  }

  /** The argument of SUM or AVG. */
  public Expression term(Expression value) {
    if (MysqlTypes.digits(value.type()).hidesAny()) {
      throw Conversions.hiddenDigits("summing");
    }
    return Conversions.settled(Conversions.number(value));
  }

  /** The argument of a variance or a deviation, of which MariaDB shows only some digits. */
  public Expression measured(Expression value) {
    if (session.isMariaDb()) {
      throw new NotFastException("MariaDB's variance and deviation", null);
    }
    return Conversions.toDouble(term(value));
  }

  public Type sumType(Expression term) {
    return family(term) == Family.FLOAT
        ? MysqlTypes.DOUBLE
        : MysqlTypes.decimal(scale(term.type()), Digits.FIRM);
  }

  /** An exact average, given whether the source may store the groups before it goes on. */
  public Expression average(Expression sum, Expression count, boolean perhapsStored) {
    return numbers.quotient(sum, count, perhapsStored ? Digits.DOUBTFUL : Digits.HIDDEN);
  }

  public Expression windowAverage(Expression sum, Expression count) {
    Expression average = numbers.quotient(sum, count, Digits.HIDDEN);
    return session.roundsWindowAverages() ? Conversions.settled(average) : average;
  }

  /** That of ROW_NUMBER and its like. */
  public Type rankType() {
    return session.isSigned("ROW_NUMBER() OVER ()")
        ? MysqlTypes.BIGINT
        : MysqlTypes.of(Type.Kind.BIGINT, MysqlTypes.UNSIGNED.name());
  }

  /** What GROUP_CONCAT makes of the whole list. */
  public Expression cut(Expression list) {
    Collations.requireKnown(MysqlTypes.charset(list.type()));
    return MysqlFunctions.call(
        "cut", list.type(), list, Conversions.setting(session.number("group_concat_max_len")));
  }

  /** A column of a view in the type that the source gives it; null if it has another. */
  public @Nullable Expression shown(Expression written, Type type) {
    Expression value = family(written) == Family.TRUTH ? Conversions.number(written) : written;
    Type own = value.type();
    if (family(own) == Family.NULL) {
      return Conversions.as(value, type);
    } else if (!family(own).isExact() || !family(type).isExact()) {
      return own.kind() == type.kind() || (isString(own) && isString(type)) ? value : null;
    } else if (scale(own) != scale(type)) {
      return null;
    }
    Digits digits = MysqlTypes.digits(own);
    if (digits != Digits.FIRM) {
      value = Conversions.settled(value, digits.hidesAny() ? Digits.DOUBTFUL : Digits.FIRM);
    }
    if ((own.kind() == Type.Kind.NUMERIC) == (type.kind() == Type.Kind.NUMERIC)) {
      return value;
    }
    return own.kind() == Type.Kind.NUMERIC
        ? MysqlFunctions.call(
            "integer", type, Conversions.as(value, MysqlTypes.decimal(0, Digits.FIRM)))
        : Conversions.widened(value, type.withModifiers(List.of()));
  }

  private static boolean isString(Type type) {
    return switch (type.kind()) {
      case TEXT, VARCHAR, CHAR, ENUM, JSON, UUID, OPAQUE -> true;
      default -> false;
    };
  }
}
