package io.freshet.sql.mysql;

import static io.freshet.sql.function.mysql.MysqlTypes.family;
import static io.freshet.sql.mysql.PredicateRules.each;
import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.function.mysql.MysqlTypes.Digits;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Types the functions of dates and times. */
final class TimeRules {
  private static final Set<String> DAY_UNITS = Set.of("day", "week", "month", "quarter", "year");
  private static final Set<String> TIME_UNITS = Set.of("hour", "minute", "second", "microsecond");

  /** The formats whose result is always a date that exists: those that cut one to a period. */
  private static final Pattern PERIOD_START = Pattern.compile("%Y-(%m-%d|%m-01|01-01)");

  private final Session session;
  private final Collations collations;
  private final Conversions conversions;

  TimeRules(Session session, Collations collations, Conversions conversions) {
    this.session = session;
    this.collations = collations;
    this.conversions = conversions;
  }

  /** Null if the name is not one of these. */
  @Nullable Expression call(String name, List<Expression> arguments) {
    if (arguments.isEmpty()) {
      return null;
    }
    Expression first = arguments.get(0);
    return switch (name) {
      case "literal date", "literal timestamp" -> Conversions.dated(first);
      case "literal time" -> Conversions.timed(first);
      case "date", "cast as date" -> toDate(first);
      case "cast as datetime" -> toDatetime(first, arguments);
      case "time" -> time(first);
      case "year" ->
          part(
              name,
              session.isSigned("YEAR(DATE '2000-01-01')")
                  ? MysqlTypes.BIGINT
                  : MysqlTypes.SMALL_UNSIGNED,
              first);
      case "month", "day", "quarter", "dayofweek", "weekday", "dayofyear", "to_days" ->
          part(name, MysqlTypes.BIGINT, first);
      case "dayofmonth" -> part("day", MysqlTypes.BIGINT, first);
      case "hour", "minute", "second", "microsecond" ->
          MysqlFunctions.call(name, MysqlTypes.BIGINT, time(first));
      case "time_to_sec" ->
          MysqlTypes.scale(first.type()) == 0
              ? MysqlFunctions.call(name, MysqlTypes.BIGINT, time(first))
              : null;
      case "week" -> week(name, arguments, session.number("default_week_format"));
      case "yearweek" -> week(name, arguments, 0);
      case "weekofyear" -> week("week", arguments, 3);
      case "extract" -> extract(unit(first), arguments.get(1));
      case "last_day" -> part(name, MysqlTypes.DATE, first);
      case "datediff" ->
          MysqlFunctions.call(name, MysqlTypes.BIGINT, each(arguments, conversions::datetime));
      case "timestampdiff" ->
          MysqlFunctions.call(
              name,
              MysqlTypes.BIGINT,
              conversions.datetime(first),
              conversions.datetime(arguments.get(1)),
              Conversions.setting(unit(arguments.get(2))));
      case "date_add", "date_sub" -> shift(name, first, arguments.get(1), unit(arguments.get(2)));
      case "date_format" -> arguments.size() == 2 ? format(first, arguments.get(1)) : null;
      case "monthname" -> format(first, new Literal("%M", collations.literal()));
      case "dayname" -> format(first, new Literal("%W", collations.literal()));
      case "unix_timestamp" -> unixTime(first);
      default -> null;
    };
  }

  /** The clock, which is an instant, as a function of this name gives it. */
  Expression clock(String name, Expression instant, List<Expression> arguments) {
    int fraction = arguments.isEmpty() ? 0 : NumberRules.constant(arguments.get(0), "a precision");
    Expression now =
        name.startsWith("utc_")
            ? MysqlFunctions.call("datetime", MysqlTypes.datetime(fraction), instant)
            : conversions.datetime(instant, fraction);
    return name.endsWith("date") ? toDate(now) : now;
  }

  private static String unit(Expression written) {
    String unit = requireNonNull(Conversions.literalText(written)).replace("sql_tsi_", "");
    if (!DAY_UNITS.contains(unit) && !TIME_UNITS.contains(unit)) {
      throw new NotFastException(
          "the unit " + unit.toUpperCase(Locale.ROOT), "take its parts one by one");
    }
    return unit;
  }

  private Expression part(String name, Type type, Expression date) {
    return MysqlFunctions.call(name, type, conversions.datetime(date));
  }

  private Expression toDate(Expression value) {
    if (value instanceof Call call && MysqlFunctions.calls(call, "date_format")) {
      String format = requireNonNull(Conversions.literalText(call.arguments().get(1)));
      if (PERIOD_START.matcher(format).matches()) {
        Expression day = toDate(call.arguments().get(0));
        String passed = format.endsWith("%d") ? null : format.contains("%m") ? "day" : "dayofyear";
        return passed == null
            ? day
            : shift(
                "date_add",
                shift("date_sub", day, part(passed, MysqlTypes.BIGINT, day), "day"),
                Conversions.integer(1),
                "day");
      }
    }
    return part("date", MysqlTypes.DATE, value);
  }

  private Expression toDatetime(Expression value, List<Expression> arguments) {
    int fraction = arguments.size() > 1 ? NumberRules.constant(arguments.get(1), "a precision") : 0;
    Expression whole = conversions.datetime(value);
    return fraction < MysqlTypes.scale(whole.type()) && session.roundsTimes()
        ? MysqlFunctions.call("round_time", MysqlTypes.datetime(fraction), whole)
        : MysqlFunctions.call(
            "round_time", MysqlTypes.datetime(fraction), conversions.datetime(whole, fraction));
  }

  private Expression time(Expression value) {
    if (family(value) == Family.TIME) {
      return value;
    }
    Expression whole = conversions.datetime(value);
    return MysqlFunctions.call("time", MysqlTypes.time(MysqlTypes.scale(whole.type())), whole);
  }

  private Expression week(String name, List<Expression> arguments, long defaultMode) {
    long mode =
        arguments.size() > 1 ? NumberRules.constant(arguments.get(1), "a mode") : defaultMode;
    return MysqlFunctions.call(
        name, MysqlTypes.BIGINT, conversions.datetime(arguments.get(0)), Conversions.integer(mode));
  }

  /** Of a TIME, it has a sign, and the servers divide its days and hours differently. */
  private @Nullable Expression extract(String unit, Expression value) {
    Expression date = conversions.datetime(value);
    return unit.equals("year") ? part(unit, MysqlTypes.BIGINT, date) : call(unit, List.of(date));
  }

  private Expression shift(String name, Expression date, Expression amount, String unit) {
    if (!family(date).hasDay()) {
      throw Conversions.unsupported(date, "plus an interval", "write a literal as DATE '...'");
    } else if (family(amount) != Family.INTEGER && family(amount) != Family.TEXT) {
      throw Conversions.unsupported(amount, "as an interval", "give a whole number");
    }
    Type type =
        family(date) == Family.DATE && DAY_UNITS.contains(unit)
            ? MysqlTypes.DATE
            : MysqlTypes.datetime(unit.equals("microsecond") ? 6 : MysqlTypes.scale(date.type()));
    return MysqlFunctions.call(
        name,
        type,
        conversions.datetime(date),
        Conversions.count(amount),
        Conversions.setting(unit));
  }

  private Expression format(Expression date, Expression written) {
    String format = Conversions.literalText(written);
    if (format == null || format.isEmpty() || family(written) != Family.TEXT) {
      throw new NotFastException("DATE_FORMAT with anything but a constant format", null);
    } else if (format.matches("(?s).*%[MbWa].*")
        && !session.ask("@@session.lc_time_names").equals("en_US")) {
      throw new NotFastException("the names of months and days in this lc_time_names", null);
    }
    Type type = collations.literal();
    if (!Collations.name(written.type()).equals(Collations.name(type))) {
      throw new NotFastException("DATE_FORMAT with a format in another collation", null);
    }
    return MysqlFunctions.call("date_format", type, conversions.datetime(date), written);
  }

  private Expression unixTime(Expression value) {
    if (value.type().kind() != Type.Kind.TIMESTAMPTZ) {
      throw Conversions.unsupported(value, "in UNIX_TIMESTAMP", "use TIMESTAMPDIFF");
    }
    int scale = MysqlTypes.scale(value.type());
    return MysqlFunctions.call(
        "unix_timestamp",
        scale == 0 ? MysqlTypes.BIGINT : MysqlTypes.decimal(scale, Digits.FIRM),
        value);
  }
}
