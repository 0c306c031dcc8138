package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Ordering;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import io.freshet.sql.mysql.StoringRules;
import io.freshet.sql.parse.Form;
import io.freshet.sql.plan.AggregateCall.Kind;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Binds a call of any kind of function of MySQL's. */
final class MysqlFunctionBinder {
  private static final Map<String, Kind> AGGREGATES =
      Map.ofEntries(
          Map.entry("count", Kind.COUNT),
          Map.entry("sum", Kind.SUM),
          Map.entry("avg", Kind.AVG),
          Map.entry("min", Kind.MIN),
          Map.entry("max", Kind.MAX),
          Map.entry("group_concat", Kind.STRING_AGG),
          Map.entry("variance", Kind.VAR_POP),
          Map.entry("var_pop", Kind.VAR_POP),
          Map.entry("var_samp", Kind.VAR_SAMP),
          Map.entry("std", Kind.STDDEV_POP),
          Map.entry("stddev", Kind.STDDEV_POP),
          Map.entry("stddev_pop", Kind.STDDEV_POP),
          Map.entry("stddev_samp", Kind.STDDEV_SAMP));
  private static final Set<String> CLOCKS =
      Set.of(
          "now",
          "current_timestamp",
          "localtime",
          "localtimestamp",
          "utc_timestamp",
          "curdate",
          "current_date",
          "utc_date");
  private static final Set<String> VOLATILE = Set.of("rand", "uuid", "uuid_short", "sysdate");

  /** Marks that MySQL prints in the text of a view with ROLLUP, around the first argument. */
  private static final Set<String> MARKS = Set.of("rollup_group_item", "rollup_sum_switcher");

  private final MysqlOperations operations;
  private final StoringRules storing;
  private final ExpressionBinder expressions;
  private final @Nullable LaterSteps laterSteps;

  MysqlFunctionBinder(
      MysqlOperations operations, ExpressionBinder expressions, @Nullable LaterSteps laterSteps) {
    this.operations = operations;
    this.storing = operations.storing;
    this.expressions = expressions;
    this.laterSteps = laterSteps;
  }

  static boolean isClock(SqlNode node) {
    return Form.FUNCTION.matches(node) && CLOCKS.contains(Form.label(node));
  }

  Expression bind(SqlNode node) {
    if (node.getKind() == SqlKind.OVER) {
      return window(node, new FunctionCall(((SqlCall) node).operand(0)));
    }
    FunctionCall call = new FunctionCall(node);
    String name = call.name();
    if (AGGREGATES.containsKey(name)) {
      LaterSteps block = LaterSteps.require(laterSteps, call);
      return aggregate(
          call,
          new ExpressionBinder(expressions.binder, block.input, null),
          use -> block.aggregate(use, node),
          (sum, count) -> storing.average(sum, count, block.mayStoreGroups));
    } else if (VOLATILE.contains(name)) {
      throw new Obstacle(
          name + "() is volatile: it gives another value each time",
          name.equals("sysdate") ? "use now()" : null);
    }
    List<Expression> arguments = expressions.all(call.arguments());
    if (isClock(node)) {
      return operations.mysql.clock(name, Terms.CLOCK, arguments);
    } else if (name.equals("grouping")) {
      return LaterSteps.require(laterSteps, call).groupingLevel(arguments, node);
    }
    return MARKS.contains(name) ? arguments.get(0) : operations.call(name, arguments);
  }

  private Expression window(SqlNode node, FunctionCall call) {
    LaterSteps block = LaterSteps.require(laterSteps, call);
    WindowBinder windows = new WindowBinder(operations, expressions, block.namedWindows);
    SqlNode over = ((SqlCall) node).operand(1);
    return AGGREGATES.containsKey(call.name())
        ? aggregate(
            call,
            expressions,
            use -> block.window(windows.aggregate(use, over), node),
            storing::windowAverage)
        : block.window(windows.bind(call, over), node);
  }

  /**
   * @param step gives the column that will hold an aggregate
   * @param average divides an exact sum by its count
   */
  private Expression aggregate(
      FunctionCall call,
      ExpressionBinder input,
      Function<AggregateUse, Expression> step,
      BinaryOperator<Expression> average) {
    Kind kind = requireNonNull(AGGREGATES.get(call.name()));
    List<Expression> arguments = input.all(call.arguments());
    boolean distinct = call.has(Form.DISTINCT);
    switch (kind) {
      case COUNT -> {
        return step.apply(count(arguments, distinct));
      }
      case STRING_AGG -> {
        return storing.cut(step.apply(list(call, input, arguments)));
      }
      case MIN, MAX -> {
        Expression value = storing.picked(arguments.get(0));
        operations.resolver.requireOrder(value.type());
        return step.apply(use(kind, value, false, value.type()));
      }
      case SUM, AVG -> {
        if (distinct && MysqlTypes.family(arguments.get(0)) == Family.TEXT) {
          throw new Obstacle("text is summed as DISTINCT numbers", "cast it to a number");
        }
        Expression term = storing.term(arguments.get(0));
        Type type = storing.sumType(term);
        return kind == Kind.SUM || MysqlTypes.family(term) == Family.FLOAT
            ? step.apply(use(kind, term, distinct, type))
            : average.apply(
                step.apply(use(Kind.SUM, term, distinct, type)),
                step.apply(count(List.of(term), distinct)));
      }
      default -> {
        return step.apply(use(kind, storing.measured(arguments.get(0)), false, MysqlTypes.DOUBLE));
      }
    }
  }

  private static AggregateUse use(Kind kind, Expression argument, boolean distinct, Type type) {
    return new AggregateUse(kind, List.of(argument), distinct, null, List.of(), List.of(), type);
  }

  /** Of several values, those rows count in which none is NULL. */
  private AggregateUse count(List<Expression> arguments, boolean distinct) {
    List<Expression> present = new ArrayList<>();
    for (Expression argument : arguments) {
      present.add(Call.not(Call.test(Call.IS_NULL, argument)));
      if (distinct) {
        operations.resolver.requireEquality(argument.type());
      }
    }
    Expression filter = arguments.size() > 1 ? Terms.and(present) : null;
    return new AggregateUse(
        Kind.COUNT, arguments, distinct, filter, List.of(), List.of(), MysqlTypes.BIGINT);
  }

  /** GROUP_CONCAT, whose last argument is the separator. */
  private AggregateUse list(FunctionCall call, ExpressionBinder input, List<Expression> arguments) {
    List<Expression> parts = arguments.subList(0, arguments.size() - 1);
    Expression separator = arguments.get(parts.size());
    List<Ordering> order =
        input.binder.refusals.each(
            call.list(Form.ORDER_BY),
            item ->
                Tail.ordering(
                    item,
                    key ->
                        Nodes.ordinal(key) >= 0 ? parts.get(Nodes.ordinal(key)) : input.bind(key)));
    Expression text = operations.call("concat", parts);
    if (MysqlTypes.family(separator) != Family.TEXT) {
      throw new Obstacle("the separator of GROUP_CONCAT is not a string", null);
    }
    boolean distinct = call.has(Form.DISTINCT);
    if (distinct) {
      if (parts.size() > 1 || order.stream().anyMatch(key -> !parts.contains(key.value()))) {
        throw new Obstacle(
            "GROUP_CONCAT(DISTINCT ...) has several values, or is ordered by another",
            "give it one value, and order by that");
      }
      operations.resolver.requireEquality(parts.get(0).type());
      order = order.isEmpty() ? List.of(Ordering.ascending(parts.get(0))) : order;
    }
    return new AggregateUse(
        Kind.STRING_AGG, List.of(text, separator), distinct, null, order, List.of(), text.type());
  }
}
