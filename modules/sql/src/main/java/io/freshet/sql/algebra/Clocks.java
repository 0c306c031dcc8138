package io.freshet.sql.algebra;

import io.freshet.core.value.Type;
import io.freshet.sql.function.Linker;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.util.List;

/** Tells in what way an expression reads the clock. */
final class Clocks {
  private static final String WHOLE_DAYS =
      "(day|week|month|quarter|year|decade)s?|isoyear|dow|isodow|doy";

  private Clocks() {}

  /** Whether it reads the clock outside of any condition or subquery. */
  static boolean isValue(Expression expression) {
    return expression instanceof Call call
        ? call.type().kind() != Type.Kind.BOOLEAN
            && !Subqueries.isSubquery(call)
            && call.arguments().stream().anyMatch(Clocks::isValue)
        : Terms.readsClock(expression);
  }

  /** Whether it holds no subquery, and reads no more of the clock than the date. */
  static boolean isDaily(Expression expression) {
    return expression instanceof Call call
        ? isDate(call) || call.arguments().stream().allMatch(Clocks::isDaily)
        : Terms.isPlain(expression);
  }

  /** Whether it is the clock's date, or a part of that. */
  static boolean isDate(Call call) {
    boolean dropsTheTime =
        switch (Linker.plainName(call)) {
          case Call.CAST -> call.type().kind() == Type.Kind.DATE;
          case "date_trunc", "extract", "date_part" -> hasUnit(call, WHOLE_DAYS);
          default -> MysqlFunctions.calls(call, "date");
        };
    return dropsTheTime && Terms.readsClock(call) && ticks(call.arguments());
  }

  /** Whether all but the constants are the clock, perhaps shifted or in another zone. */
  private static boolean ticks(List<Expression> operands) {
    return operands.stream().allMatch(Clocks::ticksOrStands);
  }

  private static boolean ticksOrStands(Expression operand) {
    if (Terms.isPlain(operand)) {
      return !Terms.readsColumns(operand);
    }
    return operand instanceof Call call
        ? isTimestamp(call) && ticks(call.arguments())
        : Terms.readsClock(operand);
  }

  static boolean isTimestamp(Expression expression) {
    Type.Kind kind = expression.type().kind();
    return kind == Type.Kind.TIMESTAMP || kind == Type.Kind.TIMESTAMPTZ;
  }

  /** Whether the call's first argument is a unit that matches the pattern. */
  static boolean hasUnit(Call call, String pattern) {
    return call.arguments().get(0) instanceof Literal unit
        && String.valueOf(unit.text()).matches("(?i)" + pattern);
  }
}
