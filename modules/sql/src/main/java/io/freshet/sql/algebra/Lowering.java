package io.freshet.sql.algebra;

import io.freshet.core.value.Type;
import io.freshet.sql.function.Typing;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Operators;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Takes the subqueries and the clock out of an expression, and makes them steps of the rows. */
final class Lowering {

  /** What a boolean's reader makes of NULL. Where that is a truth value, a plan can be simpler. */
  enum Unknown {
    KEPT,
    AS_FALSE,
    AS_TRUE;

    Unknown negated() {
      return this == KEPT ? KEPT : this == AS_FALSE ? AS_TRUE : AS_FALSE;
    }
  }

  private final Rows rows;
  private final Typing resolver;
  private final boolean forBound;
  private final Map<Expression, Expression> attached = new HashMap<>();

  /** What must all be true for the source to evaluate the part at hand. */
  private final List<Expression> guards = new ArrayList<>();

  /** Whether the part at hand only decides which rows there are, or feeds a truth value. */
  private boolean deciding;

  Lowering(Rows rows) {
    this(rows, false);
  }

  private Lowering(Rows rows, boolean forBound) {
    this.rows = rows;
    this.resolver = rows.workspace.resolver;
    this.forBound = forBound;
  }

  /** One row with the values of expressions that read no column. */
  static Query bounds(Workspace workspace, List<Expression> expressions) {
    boolean timed = expressions.stream().anyMatch(Terms::readsClock);
    Rows rows = timed ? workspace.rows(new Plan.Clock()) : workspace.unit();
    Map<Integer, Field> clock = timed ? Map.of(Terms.CLOCK.index(), rows.columns.get(0)) : Map.of();
    Lowering lowering = new Lowering(rows, true);
    List<Expression> values = new ArrayList<>();
    for (Expression expression : expressions) {
      values.add(
          Terms.isPlain(expression)
              ? expression
              : rows.append(lowering.value(Terms.substitute(expression, clock))));
    }
    if (!rows.isUnit()) {
      rows.keep(values.stream().filter(Field.class::isInstance).map(Field.class::cast).toList());
    }
    return new Query(rows, values);
  }

  Expression value(Expression expression) {
    return lower(expression, Unknown.KEPT);
  }

  /** For an argument of a set-returning function, which may read the date as a condition may. */
  static Expression argument(Rows rows, Expression argument) {
    Lowering lowering = new Lowering(rows);
    lowering.deciding = true;
    return lowering.value(argument);
  }

  /** For a conjunct of a filter, which may be applied to the rows at once. */
  Expression condition(Expression conjunct) {
    if (conjunct instanceof Call call && call.name().equals(Call.EQUALS)) {
      int side = boundSide(call);
      if (side >= 0 && !Terms.readsClock(call)) {
        // Looking the new value up is cheaper than passing all rows between it and the old one.
        Query bound = bounds(rows.workspace, List.of(call.arguments().get(side)));
        Expression row = value(call.arguments().get(1 - side));
        Expression equal = Call.test(Call.EQUALS, row, bound.values().get(0));
        Joins.match(rows, Plan.Join.Kind.SEMI, bound.rows(), List.of(equal));
        return Literal.TRUE;
      }
    }
    return lower(conjunct, Unknown.AS_FALSE);
  }

  private Expression lower(Expression expression, Unknown unknown) {
    if (Terms.isPlain(expression)) {
      return expression;
    }
    boolean outside = deciding;
    deciding |= expression.type().kind() == Type.Kind.BOOLEAN;
    Expression lowered = withSteps(expression, unknown);
    deciding = outside;
    return lowered;
  }

  private Expression withSteps(Expression expression, Unknown unknown) {
    if (!(expression instanceof Call call)) {
      throw new Obstacle(
          "the current time is used as a value, so every row would change all the time",
          "compare it with columns that all stand on the other side, as in at + span > now(),"
              + " or use it in the query that reads the view");
    }
    if (mayUseBound(call) && Terms.isBound(call) && call.type().kind() == Type.Kind.BOOLEAN) {
      return threshold(Call.EQUALS, Literal.TRUE, call);
    } else if (Clocks.isDate(call) && (deciding || !rows.readsTable())) {
      return daily(call);
    } else if (Subqueries.isSubquery(call)) {
      return subquery(call, unknown);
    } else if (call.name().equals(Call.IN) && Terms.readsClock(call)) {
      Expression sought = call.arguments().get(0);
      Stream<Expression> items = call.arguments().stream().skip(1);
      return lower(Terms.or(items.map(i -> Call.test(Call.EQUALS, sought, i)).toList()), unknown);
    } else if (mayUseBound(call)
        && Operators.COMPARISONS.contains(call.name())
        && (Terms.readsClock(call) || !isEquality(call))) {
      Expression choice = ClockChoices.distribute(call);
      Expression simpler = choice != null ? choice : ClockAges.isolate(call, resolver);
      int side = boundSide(call);
      if (simpler != null) {
        return lower(simpler, unknown);
      } else if (side >= 0) {
        List<Expression> sides = call.arguments();
        String operator = side == 1 ? call.name() : Operators.swapped(call.name());
        return threshold(operator, value(sides.get(1 - side)), sides.get(side));
      }
    }
    return Terms.withArguments(call, arguments(call, unknown));
  }

  /** A bound is computed whatever the rows hold, so under a condition it must not fail. */
  private boolean mayUseBound(Call call) {
    return !forBound
        && (guards.isEmpty()
            || Terms.readsClock(call)
            || !rows.workspace.subqueries.mayOverflow(call));
  }

  private static boolean isEquality(Call comparison) {
    return comparison.name().equals(Call.EQUALS) || comparison.name().equals("<>");
  }

  /** The side of a comparison that is a bound for the other, or -1. */
  private static int boundSide(Call comparison) {
    List<Expression> sides = comparison.arguments();
    boolean left = Terms.isBound(sides.get(0));
    return left == Terms.isBound(sides.get(1)) ? -1 : left ? 0 : 1;
  }

  private List<Expression> arguments(Call call, Unknown unknown) {
    int outerGuards = guards.size();
    List<Expression> lowered = new ArrayList<>();
    int count = call.arguments().size();
    for (int i = 0; i < count; i++) {
      boolean isWhen = call.name().equals(Call.CASE) && i % 2 == 0 && i < count - 1;
      Expression part =
          lower(
              call.arguments().get(i),
              switch (call.name()) {
                case Call.AND, Call.OR -> unknown;
                case Call.NOT -> unknown.negated();
                default -> isWhen ? Unknown.AS_FALSE : Unknown.KEPT;
              });
      lowered.add(part);
      switch (call.name()) {
        case Call.AND -> guards.add(Terms.choose(Call.not(part), Literal.FALSE, Literal.TRUE));
        case Call.OR -> guards.add(notTrue(part));
        case Call.COALESCE -> guards.add(Call.test(Call.IS_NULL, part));
        case Call.CASE -> {
          if (isWhen) {
            guards.add(Terms.choose(part, Literal.TRUE, Literal.FALSE));
          } else if (i < count - 1) {
            guards.set(guards.size() - 1, notTrue(lowered.get(i - 1)));
          }
        }
        default -> {}
      }
    }
    guards.subList(outerGuards, guards.size()).clear();
    return lowered;
  }

  private static Expression notTrue(Expression condition) {
    return Terms.choose(condition, Literal.FALSE, Literal.TRUE);
  }

  /** A step evaluates its operand for all rows, so this keeps it from failing for the others. */
  Expression guarded(Expression operand) {
    return guards.isEmpty() ? operand : Terms.guard(Terms.and(guards), operand);
  }

  private Expression subquery(Call call, Unknown unknown) {
    Expression known = attached.get(call);
    if (known != null) {
      return known;
    }
    Expression result = value(rows.workspace.subqueries.attach(rows, call, this, unknown));
    if (unknown == Unknown.KEPT && guards.isEmpty()) {
      attached.put(call, result);
    }
    return result;
  }

  /** Joins a value that changes once a day at most. All rows are then looked at again. */
  private Expression daily(Call value) {
    Field column = rows.boundColumn(List.of(value));
    if (column == null) {
      Query bound = bounds(rows.workspace, List.of(value));
      // Grouping swallows the ticks of the clock that leave the value as it is.
      Query changes = Steps.distinct(bound);
      changes.rows().atMostOne = true;
      column = (Field) changes.values().get(0);
      Joins.cross(rows, changes.rows());
      rows.noteBound(List.of(value), column);
    }
    return column;
  }

  private Expression threshold(String operator, Expression row, Expression bound) {
    List<Expression> alike = resolver.unify(List.of(row, bound));
    List<Expression> sides = List.of(guarded(alike.get(0)), alike.get(1));
    Field side = rows.boundColumn(sides);
    if (side == null) {
      Field column = rows.compute(sides.get(0));
      resolver.requireOrder(column.type());
      Plan limit = bounds(rows.workspace, List.of(sides.get(1))).plan();
      side = rows.workspace.column(Type.INTEGER);
      rows.grow(new Plan.Threshold(rows.plan, rows.position(column), limit), List.of(side));
      rows.noteBound(sides, side);
    }
    return Call.test(operator, side, Terms.integer(0, Type.INTEGER));
  }
}
