package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Steps;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * The aggregates, window functions and set-returning function of one SELECT. In an expression each
 * is the column that a later step will add.
 */
final class LaterSteps {
  /** A set-returning function with the arguments that it takes. */
  private record SetCall(String function, List<Expression> arguments) {}

  private final QueryBinder binder;
  private final Rows rows;
  private final Map<AggregateUse, Field> aggregates = new LinkedHashMap<>();
  private final Map<WindowUse, Field> windows = new LinkedHashMap<>();
  private final Map<List<Expression>, Field> levels = new LinkedHashMap<>();
  private final Map<SetCall, Field> setCalls = new LinkedHashMap<>();
  private final Set<Field> expanded = new HashSet<>();
  private final Map<Field, SqlNode> nodes = new HashMap<>();

  /** The scope of aggregates' arguments. */
  final Scope input;

  final List<SqlNode> namedWindows;

  /** The subqueries so far, so that one which is repeated in GROUP BY is known for the same. */
  final List<Map.Entry<SqlNode, Expression>> subqueries = new ArrayList<>();

  /** Whether a step after GROUP BY may make the source store the groups' aggregates. */
  boolean mayStoreGroups;

  LaterSteps(QueryBinder binder, Scope input, Rows rows, List<SqlNode> namedWindows) {
    this.binder = binder;
    this.input = input;
    this.rows = rows;
    this.namedWindows = namedWindows;
  }

  /** The block that a call belongs to, in a clause where it may have none. */
  static LaterSteps require(@Nullable LaterSteps block, FunctionCall call) {
    if (block == null) {
      throw new Obstacle(
          call.name() + "() belongs to another level of the query here",
          "compute it in a subquery in FROM");
    }
    return block;
  }

  boolean hasWindows() {
    return !windows.isEmpty();
  }

  Expression aggregate(AggregateUse use, SqlNode node) {
    List<Expression> operands = use.operands();
    if (input.isNested() && !isOwn(operands, node)) {
      throw new Obstacle(
          "an aggregate in a subquery reads only columns of the outer query",
          "compute it in the outer query's FROM");
    }
    Field result = column(aggregates, use, use.type(), node);
    return input.isNested() ? use.orEmpty(result) : result;
  }

  /** An aggregate belongs to the innermost query whose columns it names. */
  private boolean isOwn(List<Expression> operands, SqlNode node) {
    if (Nodes.find(node, Nodes::isQuery).isPresent()) {
      return Terms.columns(operands).isEmpty() || operands.stream().anyMatch(rows::feeds);
    }
    List<List<String>> named = Nodes.columnPaths(node);
    return named.isEmpty() || named.stream().anyMatch(input::mentions);
  }

  Field window(WindowUse use, SqlNode node) {
    return column(windows, use, use.type(), node);
  }

  Field groupingLevel(List<Expression> arguments, SqlNode node) {
    return column(levels, arguments, Type.INTEGER, node);
  }

  Field setCall(String function, List<Expression> arguments, Type type, SqlNode node) {
    SetCall call = new SetCall(function, arguments);
    if (!setCalls.containsKey(call) && !waitingSetCalls().isEmpty()) {
      throw new Obstacle("a select list has several set-returning functions", "move them to FROM");
    }
    return column(setCalls, call, type, node);
  }

  private <K> Field column(Map<K, Field> uses, K use, Type type, SqlNode node) {
    Field column = uses.computeIfAbsent(use, key -> binder.workspace.column(type));
    nodes.putIfAbsent(column, node);
    return column;
  }

  private SqlNode node(Field column) {
    return requireNonNull(nodes.get(column));
  }

  boolean hasAggregates() {
    return !aggregates.isEmpty() || !levels.isEmpty();
  }

  List<Field> aggregateResults() {
    return List.copyOf(aggregates.values());
  }

  Map<List<Expression>, Field> groupingLevels() {
    return levels;
  }

  /** Computes the aggregates' arguments. */
  List<AggregateCall> aggregateCalls() {
    return binder.refusals.each(
        List.copyOf(aggregates.entrySet()),
        entry ->
            Refusals.at(
                () -> binder.blame(node(entry.getValue())),
                () -> entry.getKey().inOrder(rows.order()).call(rows)));
  }

  /** What the steps after grouping read. */
  List<Expression> laterOperands() {
    List<Expression> operands = new ArrayList<>();
    windows.keySet().forEach(use -> operands.addAll(use.operands()));
    waitingSetCalls().forEach(call -> operands.addAll(call.getKey().arguments()));
    return operands;
  }

  void applyWindows(UnaryOperator<Expression> rewrite) {
    Map<WindowUse.Window, Map<Field, WindowUse>> steps = new LinkedHashMap<>();
    Rows before = rows.copy();
    windows.forEach(
        (original, column) -> {
          WindowUse use = original.map(rewrite).inOrder(before.order());
          RangeFrame range = use.range();
          if (range == null) {
            steps.computeIfAbsent(use.window(), window -> new LinkedHashMap<>()).put(column, use);
          } else {
            binder.applying(
                node(column), () -> rows.define(column, range.aggregate(binder, before, use)));
          }
        });
    steps.forEach(
        (window, uses) -> {
          List<WindowCall> calls = new ArrayList<>();
          uses.forEach(
              (column, use) -> binder.applying(node(column), () -> calls.add(use.call(rows))));
          List<Field> results = List.copyOf(uses.keySet());
          binder.applying(
              node(results.get(0)),
              () -> Steps.window(rows, window.partition(), window.order(), calls, results));
        });
  }

  /** Adds the step of the set-returning function, if one waits for it. */
  boolean applySetCall(UnaryOperator<Expression> rewrite) {
    List<Map.Entry<SetCall, Field>> waiting = waitingSetCalls();
    for (Map.Entry<SetCall, Field> entry : waiting) {
      SetCall call = entry.getKey();
      List<Expression> arguments = call.arguments().stream().map(rewrite).toList();
      binder.applying(
          node(entry.getValue()),
          () -> Steps.expand(rows, call.function(), arguments, List.of(entry.getValue()), false));
    }
    waiting.forEach(entry -> expanded.add(entry.getValue()));
    return !waiting.isEmpty();
  }

  private List<Map.Entry<SetCall, Field>> waitingSetCalls() {
    return setCalls.entrySet().stream().filter(e -> !expanded.contains(e.getValue())).toList();
  }
}
