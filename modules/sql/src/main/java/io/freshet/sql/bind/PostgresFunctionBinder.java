package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.function.Functions;
import io.freshet.sql.parse.Form;
import io.freshet.sql.plan.Expression;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Binds a call of any kind of function of PostgreSQL's. */
final class PostgresFunctionBinder {
  private static final Map<String, Type> CLOCKS =
      Map.of(
          "now", Type.TIMESTAMPTZ,
          "current_timestamp", Type.TIMESTAMPTZ,
          "transaction_timestamp", Type.TIMESTAMPTZ,
          "statement_timestamp", Type.TIMESTAMPTZ,
          "localtimestamp", Type.TIMESTAMP,
          "current_date", Type.DATE,
          "localtime", Type.TIME);
  private static final Set<String> VOLATILE =
      Set.of(
          "random",
          "random_normal",
          "gen_random_uuid",
          "uuidv4",
          "uuidv7",
          "nextval",
          "currval",
          "clock_timestamp",
          "timeofday");

  private final ExpressionBinder expressions;
  private final PostgresOperations operations;
  private final @Nullable LaterSteps laterSteps;

  PostgresFunctionBinder(ExpressionBinder expressions, @Nullable LaterSteps laterSteps) {
    this.expressions = expressions;
    this.operations = expressions.binder.operations.postgres();
    this.laterSteps = laterSteps;
  }

  static boolean isClock(SqlNode node) {
    return Form.FUNCTION.matches(node) && CLOCKS.containsKey(Form.label(node));
  }

  Expression bind(SqlNode node) {
    if (node.getKind() == SqlKind.OVER) {
      FunctionCall call = new FunctionCall(((SqlCall) node).operand(0));
      LaterSteps block = LaterSteps.require(laterSteps, call);
      WindowBinder windows = new WindowBinder(operations, expressions, block.namedWindows);
      SqlNode over = ((SqlCall) node).operand(1);
      return block.window(
          PostgresAggregateBinder.isAggregate(call.name())
              ? windows.aggregate(
                  new PostgresAggregateBinder(operations, expressions).bind(call), over)
              : windows.bind(call, over),
          node);
    }
    FunctionCall call = new FunctionCall(node);
    String name = call.name();
    if (PostgresAggregateBinder.isAggregate(name)) {
      LaterSteps block = LaterSteps.require(laterSteps, call);
      ExpressionBinder input = new ExpressionBinder(expressions.binder, block.input, null);
      PostgresAggregateBinder aggregates = new PostgresAggregateBinder(operations, input);
      AggregateUse rowsAsText = aggregates.jsonRows(call);
      return rowsAsText == null
          ? block.aggregate(aggregates.bind(call), node)
          : aggregates.jsonArray(block.aggregate(rowsAsText, node));
    } else if (VOLATILE.contains(name)) {
      throw new Obstacle(
          name + "() is volatile: it gives another value each time",
          name.matches("clock_timestamp|timeofday") ? "use now()" : null);
    } else if (call.has(Form.WITHIN_GROUP)) {
      throw new Obstacle("the aggregate " + name + "() is not supported", null);
    }
    List<Expression> arguments = new WholeRows(expressions).arguments(call);
    operations.requireNoUserFunction(call, arguments);
    if (isClock(node)) {
      List<Integer> precision =
          call.arguments().stream().map(digits -> Nodes.ordinal(digits) + 1).toList();
      return operations.cast(
          Terms.CLOCK, requireNonNull(CLOCKS.get(name)).withModifiers(precision));
    } else if (name.equals("age") && arguments.size() == 1) {
      Expression today = operations.cast(Terms.CLOCK, Type.DATE);
      return operations.call(name, List.of(today, arguments.get(0)));
    } else if (name.equals("grouping")) {
      return LaterSteps.require(laterSteps, call).groupingLevel(arguments, node);
    } else if (Functions.returnsSet(name)) {
      PostgresOperations.SetCall set = operations.setCall(call, arguments);
      if (set.types().size() > 1) {
        throw new Obstacle(name + "() gives rows as values here", "move it to FROM");
      }
      return LaterSteps.require(laterSteps, call)
          .setCall(name, set.arguments(), set.types().get(0), node);
    }
    boolean rowIsJson =
        name.equals("row_to_json")
            && arguments.size() == 1
            && arguments.get(0).type().kind() == Type.Kind.JSON;
    return rowIsJson ? arguments.get(0) : operations.call(name, arguments);
  }
}
