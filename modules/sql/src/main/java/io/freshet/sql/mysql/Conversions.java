package io.freshet.sql.mysql;

import static io.freshet.sql.function.mysql.MysqlTypes.family;

import io.freshet.core.catalog.TableName;
import io.freshet.core.row.Row;
import io.freshet.core.text.InvalidValueException;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import io.freshet.sql.function.Linker;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.function.mysql.MysqlTypes.Digits;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts values as MySQL does where an operation wants another type. */
final class Conversions {
  private static final Pattern DAY = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
  private static final Pattern MOMENT =
      Pattern.compile(DAY + " (?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.(\\d{1,6}))?");
  private static final Pattern TIME =
      Pattern.compile("-?(?:[1-7]?\\d)?\\d:[0-5]\\d:[0-5]\\d(?:\\.(\\d{1,6}))?");

  private final Session session;
  private final Collations collations;

  private final Set<TableName> tables;

  /** Takes the tables that the view has read so far. */
  Conversions(Session session, Collations collations, Set<TableName> tables) {
    this.tables = tables;
    this.session = session;
    this.collations = collations;
  }

  static Literal integer(long value) {
    return new Literal(Long.toString(value), MysqlTypes.BIGINT);
  }

  static Literal setting(Object value) {
    return new Literal(value.toString(), MysqlFunctions.SETTING);
  }

  /** The text of a constant that is not NULL; null for anything else. */
  static @Nullable String literalText(Expression value) {
    return value instanceof Literal literal ? literal.text() : null;
  }

  /** A conversion, made at once if the value is a literal. */
  private static Expression convert(String function, Type type, Expression... arguments) {
    return folded(MysqlFunctions.call(function, type, arguments));
  }

  static Expression folded(Call call) {
    if (!call.arguments().stream().allMatch(Literal.class::isInstance)) {
      return call;
    }
    Object value = new Linker("UTC").link(call).evaluate(Row.EMPTY);
    return new Literal(value == null ? null : ValueText.format(value, call.type()), call.type());
  }

  /** The same value in another type that holds it alike. */
  static Expression as(Expression value, Type type) {
    if (value.type().equals(type)) {
      return value;
    } else if (family(value) == Family.NULL) {
      return new Literal(null, type);
    }
    return value instanceof Literal literal
        ? new Literal(literal.text(), type)
        : MysqlFunctions.call("as", type, value);
  }

  static NotFastException unsupported(Expression value, String use, @Nullable String rewrite) {
    return new NotFastException("a value of type " + value.type().name() + " " + use, rewrite);
  }

  static Expression truth(Expression value) {
    return switch (family(value)) {
      case TRUTH, NULL -> as(value, Type.BOOLEAN);
      default -> convert("truth", Type.BOOLEAN, number(value));
    };
  }

  /** An integer, a decimal or a double. */
  static Expression number(Expression value) {
    Type type = value.type();
    return switch (family(value)) {
      case NULL -> as(value, MysqlTypes.DOUBLE);
      case TRUTH -> convert("number", MysqlTypes.BIGINT, value);
      case INTEGER, DECIMAL -> value;
      case FLOAT -> {
        if (type.modifiers().size() > 1) {
          throw new NotFastException(
              "computing with a floating-point number that has a fixed count of decimals",
              "use a DECIMAL");
        }
        yield type.kind() == Type.Kind.DOUBLE ? value : convert("double", MysqlTypes.DOUBLE, value);
      }
      default -> convert("double", MysqlTypes.DOUBLE, numeral(value));
    };
  }

  /** Text that is read for the number that it spells, which an ENUM or a SET is not. */
  static Expression numeral(Expression value) {
    if (family(value) != Family.TEXT || MysqlTypes.is(value.type(), "enum|set")) {
      throw unsupported(value, "as a number", null);
    }
    return value;
  }

  static Expression toDouble(Expression value) {
    Expression number = certain(number(value));
    return family(number) == Family.FLOAT ? number : convert("double", MysqlTypes.DOUBLE, number);
  }

  /** An exact number as a {@code BigDecimal}. */
  static Expression toDecimal(Expression value) {
    Type type = MysqlTypes.decimal(0, Digits.FIRM);
    if (family(value) == Family.NULL) {
      return as(value, type);
    }
    Expression number = number(value);
    return number.type().kind() == Type.Kind.NUMERIC ? number : widened(number, type);
  }

  /** The shared cast, since keys are known to survive that one. */
  static Expression widened(Expression integer, Type type) {
    return folded(new Call(Call.CAST, List.of(integer), type));
  }

  /** A number as the {@code Long} that says how many or where. */
  static Expression count(Expression value) {
    String text = literalText(value);
    if (family(value) == Family.TEXT && (text == null || !text.matches("-?\\d{1,15}"))) {
      throw unsupported(value, "as a count", "write CAST(... AS SIGNED)");
    }
    Expression number = number(value);
    return family(number) == Family.INTEGER && number.type().kind() != Type.Kind.NUMERIC
        ? number
        : convert("count", MysqlTypes.BIGINT, number);
  }

  /** Refuses a decimal whose hidden digits the source may or may not still have. */
  static Expression certain(Expression value) {
    if (MysqlTypes.digits(value.type()) == Digits.DOUBTFUL) {
      throw hiddenDigits("computing with");
    }
    return value;
  }

  static NotFastException hiddenDigits(String use) {
    return new NotFastException(
        use + " a quotient or an average here, whose hidden digits depend on the source's plan",
        "put ROUND(..., n) around the division or the AVG");
  }

  /** A decimal with just the digits that its type shows. */
  static Expression settled(Expression value) {
    return MysqlTypes.digits(value.type()) == Digits.FIRM ? value : settled(value, Digits.FIRM);
  }

  static Expression settled(Expression value, Digits digits) {
    return convert("settle", MysqlTypes.decimal(MysqlTypes.scale(value.type()), digits), value);
  }

  /** The value as text, in whichever collation it has. */
  Expression text(Expression value) {
    Type type = value.type();
    return switch (family(value)) {
      case TEXT -> value;
      case NULL -> as(value, collations.literal());
      case TRUTH -> text(number(value));
      case DATETIME -> convert("text", collations.literal(), datetime(value));
      case INTEGER, DECIMAL, DATE, TIME -> {
        if (MysqlTypes.is(type, "bit|year") || mayBeZeroFilled(value)) {
          throw unsupported(value, "as text", "add 0 to it first");
        } else if (MysqlTypes.digits(type) != Digits.FIRM && !printsItsScale(value)) {
          throw new NotFastException(
              "the text of a choice between numbers of different scales",
              "put CAST(... AS DECIMAL(p, s)) around it");
        }
        yield convert("text", collations.literal(), value);
      }
      default -> throw unsupported(value, "as text", null);
    };
  }

  private boolean mayBeZeroFilled(Expression value) {
    boolean computed =
        value instanceof Literal || (value instanceof Call call && MysqlFunctions.isOne(call));
    return !computed
        && (family(value) == Family.DECIMAL || MysqlTypes.isUnsigned(value.type()))
        && tables.stream().anyMatch(session::fillsWithZeros);
  }

  /** MySQL's IF and CASE print the branch that they take, in that branch's own scale. */
  private boolean printsItsScale(Expression value) {
    return session.isMariaDb()
        || (value instanceof Call call
            && (call.name().equals(Call.COALESCE)
                || (MysqlFunctions.isOne(call) && !MysqlFunctions.calls(call, "as"))));
  }

  /** The value as text under the collation of a type. */
  Expression text(Expression value, Type type) {
    Expression text = text(value);
    boolean same =
        text.type().kind() != Type.Kind.ENUM
            && !MysqlTypes.is(text.type(), "set")
            && Collations.name(text.type()).equals(Collations.name(type));
    return same ? text : as(text, type);
  }

  Expression bytes(Expression value) {
    if (family(value) == Family.BYTES) {
      return value;
    }
    Expression text = text(value);
    Collations.requireKnown(MysqlTypes.charset(text.type()));
    return convert("binary", MysqlTypes.BYTES, text);
  }

  /** A date, a TIMESTAMP or a literal as a DATETIME. */
  Expression datetime(Expression value) {
    Expression dated = dated(value);
    return datetime(dated, MysqlTypes.scale(dated.type()));
  }

  /** As {@link #datetime(Expression)}, with so many digits of a second. */
  Expression datetime(Expression value, int fraction) {
    Expression dated = dated(value);
    Type type = MysqlTypes.datetime(fraction);
    if (dated.type().kind() == Type.Kind.TIMESTAMPTZ) {
      return convert("datetime", type, dated, setting(session.zone().getId()));
    }
    return family(dated) == Family.DATETIME && MysqlTypes.scale(dated.type()) == fraction
        ? dated
        : convert("datetime", type, dated);
  }

  /** A value that has a day. Of the many ways to spell one, a literal must take the usual. */
  static Expression dated(Expression value) {
    String text = literalText(value);
    if (family(value).hasDay()) {
      return value;
    } else if (family(value) == Family.NULL) {
      return as(value, MysqlTypes.DATE);
    } else if (text == null || family(value) != Family.TEXT) {
      throw unsupported(value, "as a date", null);
    }
    Matcher moment = MOMENT.matcher(text);
    if (!DAY.matcher(text).matches() && !moment.matches()) {
      throw oddLiteral(text, "'2024-01-31' or '2024-01-31 23:59:00'");
    }
    Type type = moment.matches() ? MysqlTypes.datetime(fraction(moment)) : MysqlTypes.DATE;
    try {
      if (ValueText.parse(text, type) instanceof Long || text.matches("[-0 :.]*")) {
        return new Literal(text, type);
      }
    } catch (InvalidValueException e) {
      // Refused below, as is a day that its month lacks.
    }
    throw oddLiteral(text, "a day that exists");
  }

  /** A TIME, or a literal as one. */
  static Expression timed(Expression value) {
    String text = literalText(value);
    if (family(value) == Family.TIME) {
      return value;
    } else if (family(value) == Family.NULL) {
      return as(value, MysqlTypes.time(0));
    } else if (text == null || family(value) != Family.TEXT) {
      throw unsupported(value, "as a time", null);
    }
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      throw oddLiteral(text, "'23:59:00'");
    }
    return new Literal(text, MysqlTypes.time(fraction(time)));
  }

  private static int fraction(Matcher matched) {
    return matched.group(1) == null ? 0 : matched.group(1).length();
  }

  private static NotFastException oddLiteral(String text, String usual) {
    return new NotFastException("the date or time '" + text + "'", "write it as " + usual);
  }
}
