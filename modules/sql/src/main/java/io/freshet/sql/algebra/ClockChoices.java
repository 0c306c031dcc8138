package io.freshet.sql.algebra;

import io.freshet.core.value.Type;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves a comparison into the branches of a choice between the clock and a column, as in {@code
 * coalesce(closed, now()) > due}. In each branch the clock may then stand alone.
 */
final class ClockChoices {
  /** Choices multiply, and each comparison that they give keeps the rows once more. */
  private static final int MOST_COMPARISONS = 16;

  private ClockChoices() {}

  /** An equal CASE of comparisons, or null if there is no such choice. */
  static @Nullable Expression distribute(Call comparison) {
    Call choice = find(comparison);
    if (choice == null || variants(comparison) > MOST_COMPARISONS) {
      return null;
    }
    List<Expression> parts = asCase(choice);
    for (int i = 0; i < parts.size(); i++) {
      Expression branch = parts.get(i);
      if (i % 2 == 1 || i == parts.size() - 1) {
        parts.set(i, Terms.replace(comparison, part -> part.equals(choice) ? branch : null));
      }
    }
    return new Call(Call.CASE, List.copyOf(parts), Type.BOOLEAN);
  }

  /** The first choice that is evaluated whenever the call is. */
  private static @Nullable Call find(Call call) {
    return mixedArguments(call).stream()
        .map(argument -> isChoice(argument) ? argument : find(argument))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static List<Call> mixedArguments(Call call) {
    return call.arguments().stream()
        .filter(argument -> Clocks.isValue(argument) && Terms.readsColumns(argument))
        .map(Call.class::cast)
        .toList();
  }

  private static double variants(Call call) {
    double own = !isChoice(call) ? 1 : asCase(call).size() / 2 + 1;
    return mixedArguments(call).stream()
        .mapToDouble(ClockChoices::variants)
        .reduce(own, (a, b) -> a * b);
  }

  private static boolean isChoice(Call call) {
    return switch (call.name()) {
      case Call.CASE, Call.COALESCE -> true;
      // Among equal values of other types, it would matter which one is chosen.
      case "greatest", "least" ->
          call.arguments().size() == 2
              && (Clocks.isTimestamp(call) || call.type().kind() == Type.Kind.DATE);
      default -> false;
    };
  }

  /** The arguments of an equal CASE. */
  private static List<Expression> asCase(Call choice) {
    List<Expression> arguments = choice.arguments();
    List<Expression> parts = new ArrayList<>();
    switch (choice.name()) {
      case Call.CASE -> parts.addAll(arguments);
      case Call.COALESCE -> {
        for (Expression argument : arguments.subList(0, arguments.size() - 1)) {
          parts.addAll(List.of(Call.not(Call.test(Call.IS_NULL, argument)), argument));
        }
        parts.add(arguments.get(arguments.size() - 1));
      }
      default -> {
        int side = Terms.isBound(arguments.get(0)) ? 1 : 0;
        Expression row = arguments.get(side);
        Expression other = arguments.get(1 - side);
        Expression loses = Call.test(choice.name().equals("least") ? ">" : "<", row, other);
        parts.addAll(List.of(Terms.or(List.of(Call.test(Call.IS_NULL, row), loses)), other, row));
      }
    }
    return parts;
  }
}
