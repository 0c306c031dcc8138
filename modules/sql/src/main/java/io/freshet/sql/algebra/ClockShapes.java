package io.freshet.sql.algebra;

import io.freshet.core.text.ValueText;
import io.freshet.core.value.Interval;
import io.freshet.core.value.Type;
import io.freshet.sql.function.Linker;
import io.freshet.sql.function.Resolver;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rewrites a comparison of an age, {@code now() - at < span}, so that the clock stands alone. */
final class ClockShapes {
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  /** Far enough for any real span, and near enough that the clock moved by it stays a date. */
  private static final int MOST_DAYS = 365_000;

  private ClockShapes() {}

  /** An equal comparison with the row on one side and the clock on the other, or else the same. */
  static Call isolate(Call comparison, Resolver resolver) {
    for (int side = 0; side < 2; side++) {
      if (comparison.arguments().get(side) instanceof Call measure
          && comparison.arguments().get(1 - side) instanceof Literal limit) {
        Call inSeconds = secondsOf(measure);
        Call difference = inSeconds == null ? measure : inSeconds;
        if (isAge(difference)) {
          Literal span = inSeconds == null ? exactSpan(limit) : seconds(limit);
          String operator = side == 0 ? comparison.name() : Lowering.mirror(comparison.name());
          return span == null ? comparison : shift(operator, difference, span, resolver);
        }
      }
    }
    return comparison;
  }

  /** The operand of {@code extract(epoch FROM interval)}, if the call is that. */
  private static @Nullable Call secondsOf(Call call) {
    return Linker.plainName(call).equals("extract")
            && call.arguments().get(0) instanceof Literal field
            && "epoch".equalsIgnoreCase(field.text())
            && call.arguments().get(1) instanceof Call span
            && span.type().kind() == Type.Kind.INTERVAL
        ? span
        : null;
  }

  private static @Nullable Literal seconds(Literal number) {
    String text = number.text();
    return text != null && text.matches("-?\\d{1,10}(\\.\\d{1,6})?")
        ? interval(new BigDecimal(text).movePointRight(6).longValueExact())
        : null;
  }

  private static Literal interval(long micros) {
    return new Literal(ValueText.format(new Interval(0, 0, micros), Type.INTERVAL), Type.INTERVAL);
  }

  private static boolean isAge(Call call) {
    List<Expression> sides = call.arguments();
    return Linker.plainName(call).equals("-")
        && sides.size() == 2
        && sides.get(0).type().kind() == sides.get(1).type().kind()
        && Set.of(Type.Kind.DATE, Type.Kind.TIMESTAMP, Type.Kind.TIMESTAMPTZ)
            .contains(sides.get(0).type().kind())
        && Terms.isBound(sides.get(0)) != Terms.isBound(sides.get(1));
  }

  private static Call shift(String operator, Call difference, Literal span, Resolver resolver) {
    Expression first = difference.arguments().get(0);
    Expression second = difference.arguments().get(1);
    List<Expression> sides =
        Terms.isBound(first)
            ? List.of(resolver.call("-", List.of(first, span)), second)
            : List.of(first, resolver.call("+", List.of(second, span)));
    return new Call(operator, sides, Type.BOOLEAN);
  }

  /** Intervals compare with months of 30 days and days of 24 hours, whatever the calendar says. */
  private static @Nullable Literal exactSpan(Literal span) {
    if (span.text() == null) {
      return null;
    }
    Object value = ValueText.parse(span.text(), span.type());
    if (value instanceof Long days && Math.abs((double) days) <= MOST_DAYS) {
      return Terms.integer(days, Type.INTEGER);
    } else if (value instanceof Interval interval) {
      long days = interval.months() * 30L + interval.days();
      if (Math.abs(days) <= MOST_DAYS
          && Math.abs(interval.micros() / MICROS_PER_DAY) <= MOST_DAYS) {
        return interval(days * MICROS_PER_DAY + interval.micros());
      }
    }
    return null;
  }
}
