package io.freshet.sql.optimize;

import static io.freshet.sql.optimize.Expressions.isCall;

import io.freshet.core.value.Type;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.WindowCall;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finds the columns of a plan that are never NULL. */
public final class NonNullColumns {
  /** These give NULL just if an argument is NULL. */
  private static final Set<String> STRICT =
      Set.of(
          "=",
          "<>",
          "<",
          "<=",
          ">",
          ">=",
          "+",
          "-",
          "*",
          "/",
          "%",
          "~~",
          "!~~",
          "~~*",
          "!~~*",
          "lower",
          "upper",
          "date_trunc",
          Call.NOT);

  private static final Set<WindowCall.Kind> RANKS =
      Set.of(WindowCall.Kind.ROW_NUMBER, WindowCall.Kind.RANK, WindowCall.Kind.DENSE_RANK);

  private NonNullColumns() {}

  /** Their places. */
  public static Set<Integer> of(Plan plan) {
    Set<Integer> known = new TreeSet<>();
    if (plan instanceof Plan.Scan scan) {
      addWhere(known, 0, scan.columns(), column -> !column.nullable());
    } else if (plan instanceof Plan.Leaf || plan instanceof Plan.Union) {
      known.addAll(Plans.range(0, plan.types().size()));
      plan.inputs().forEach(input -> known.retainAll(of(input)));
      if (plan instanceof Plan.Values values) {
        values
            .rows()
            .forEach(row -> known.removeIf(place -> !isNeverNull(row.get(place), Set.of())));
      }
    } else if (plan instanceof Plan.Project project) {
      Set<Integer> input = of(project.input());
      addWhere(known, 0, project.expressions(), expression -> isNeverNull(expression, input));
    } else if (plan instanceof Plan.Aggregate aggregate) {
      addWhere(known, 0, aggregate.keys(), of(aggregate.input())::contains);
      addWhere(
          known,
          aggregate.keys().size(),
          aggregate.calls(),
          call -> call.kind() == AggregateCall.Kind.COUNT);
    } else if (plan instanceof Plan.Join join) {
      addOfJoin(join, known);
    } else {
      Plan input = plan.inputs().get(0);
      known.addAll(of(input));
      if (plan instanceof Plan.Filter filter) {
        addRejected(Conditions.conjuncts(filter.condition()), known);
      } else if (plan instanceof Plan.Window window) {
        addWhere(known, input.types().size(), window.calls(), call -> RANKS.contains(call.kind()));
      } else if (plan instanceof Plan.Expand expand && !expand.outer()) {
        known.add(plan.types().size() - 1);
      }
    }
    return known;
  }

  private static void addOfJoin(Plan.Join join, Set<Integer> known) {
    int width = join.left().types().size();
    if (join.kind() != Plan.Join.Kind.FULL) {
      known.addAll(of(join.left()));
    }
    if (join.kind() == Plan.Join.Kind.INNER) {
      of(join.right()).forEach(place -> known.add(width + place));
      addRejected(Conditions.conjuncts(join), known);
    } else if (join.kind() == Plan.Join.Kind.MARK) {
      known.add(width);
    }
  }

  private static <T> void addWhere(
      Set<Integer> known, int start, List<T> columns, Predicate<T> neverNull) {
    for (int i = 0; i < columns.size(); i++) {
      if (neverNull.test(columns.get(i))) {
        known.add(start + i);
      }
    }
  }

  private static void addRejected(List<Expression> conjuncts, Set<Integer> known) {
    Expressions.fields(conjuncts).stream()
        .filter(column -> rejectsNulls(conjuncts, place -> place == column))
        .forEach(known::add);
  }

  private static boolean isNeverNull(Expression expression, Set<Integer> known) {
    if (!(expression instanceof Call call)) {
      return expression instanceof Field field
          ? known.contains(field.index())
          : ((Literal) expression).text() != null;
    }
    List<Expression> arguments = call.arguments();
    Predicate<Expression> neverNull = argument -> isNeverNull(argument, known);
    return switch (call.name()) {
      case Call.IS_NULL, Call.IS_NOT_DISTINCT -> true;
      case Call.COALESCE -> arguments.stream().anyMatch(neverNull);
      case Call.AND, Call.OR, Call.IN -> arguments.stream().allMatch(neverNull);
      case Call.CASE ->
          IntStream.range(0, arguments.size())
              .filter(i -> i % 2 == 1 || i == arguments.size() - 1)
              .allMatch(i -> neverNull.test(arguments.get(i)));
      // A JSON null may become SQL's, and so may the time of day of an infinite timestamp.
      case Call.CAST ->
          arguments.get(0).type().kind() != Type.Kind.JSONB
              && call.type().kind() != Type.Kind.TIME
              && neverNull.test(arguments.get(0));
      default -> STRICT.contains(call.name()) && arguments.stream().allMatch(neverNull);
    };
  }

  /** Whether some conjunct cannot be true while these columns are all NULL. */
  static boolean rejectsNulls(List<Expression> conjuncts, IntPredicate columns) {
    return conjuncts.stream().anyMatch(conjunct -> rejects(conjunct, columns));
  }

  private static boolean rejects(Expression condition, IntPredicate columns) {
    List<Expression> arguments = Expressions.arguments(condition);
    if (isCall(condition, Call.AND)) {
      return rejectsNulls(arguments, columns);
    } else if (isCall(condition, Call.OR)) {
      return arguments.stream().allMatch(branch -> rejects(branch, columns));
    } else if (isCall(condition, Call.NOT) && isCall(arguments.get(0), Call.IS_NULL)) {
      return isNull(Expressions.arguments(arguments.get(0)).get(0), columns);
    }
    return isNull(condition, columns);
  }

  private static boolean isNull(Expression expression, IntPredicate columns) {
    if (!(expression instanceof Call call)) {
      return expression instanceof Field field && columns.test(field.index());
    } else if (call.name().equals(Call.IN) || call.name().equals(Call.CAST)) {
      return isNull(call.arguments().get(0), columns);
    }
    return STRICT.contains(call.name())
        && call.arguments().stream().anyMatch(argument -> isNull(argument, columns));
  }
}
