package io.freshet.sql.bind;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Query;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Steps;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.algebra.Workspace;
import io.freshet.sql.bind.Operations.Habit;
import io.freshet.sql.bind.Operations.Handover;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.token.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;

/**
 * Binds the queries of one text: WITH, set operations and VALUES here, and SELECT through a block.
 */
final class QueryBinder {
  final ViewBinder view;
  final Operations operations;
  final Workspace workspace;
  final Refusals refusals;

  /** The file's views that this text can read. */
  final List<BoundView> earlier;

  private final ParsedQuery parsed;

  QueryBinder(ViewBinder view, Operations operations, ParsedQuery parsed, List<BoundView> earlier) {
    this.view = view;
    this.operations = operations;
    this.workspace = view.workspace;
    this.refusals = view.refusals;
    this.parsed = parsed;
    this.earlier = earlier;
  }

  Result statement() {
    return asTable(query(parsed.root(), Scope.EMPTY));
  }

  private Result asTable(Result result) {
    Handover where = result.stored() ? Handover.STORED : Handover.PERHAPS_STORED;
    return result.map(value -> operations.handOver(value, where));
  }

  boolean isOutermost(SqlSelect select) {
    SqlNode root = parsed.root();
    root = root instanceof SqlOrderBy ordered ? ordered.query : root;
    return select.equals(root instanceof SqlWith with ? with.body : root);
  }

  Place place(SqlNode node) {
    return parsed.place(node);
  }

  /**
   * The place to blame if a bound expression cannot be computed, for which the clock is the cause.
   */
  Place blame(SqlNode node) {
    return place(
        Nodes.find(
                node,
                part -> PostgresFunctionBinder.isClock(part) || MysqlFunctionBinder.isClock(part))
            .orElse(node));
  }

  <T> T at(SqlNode node, Supplier<T> work) {
    return Refusals.at(() -> place(node), work);
  }

  /** Adds steps for a bound expression. */
  void applying(SqlNode node, Runnable work) {
    Refusals.at(
        () -> blame(node),
        () -> {
          work.run();
          return node;
        });
  }

  Result query(SqlNode node, Scope scope) {
    Result result = untyped(node, scope, List.of());
    List<Expression> values =
        at(node, () -> result.values().stream().map(operations::typed).toList());
    return result.with(new Query(result.rows(), values));
  }

  /** A query whose literals have no type yet, since a set operation can give them one. */
  private Result untyped(SqlNode node, Scope scope, List<SqlNode> tail) {
    Result result =
        view.nested(() -> place(node), () -> at(node, () -> dispatch(node, scope, tail)));
    PlanSize.check(result.rows().plan(), place(node));
    return result;
  }

  private Result dispatch(SqlNode node, Scope scope, List<SqlNode> tail) {
    if (node instanceof SqlOrderBy && !tail.isEmpty() && operations.has(Habit.NESTED_LIMITS)) {
      return ordered(untyped(node, scope, List.of()), scope, tail);
    } else if (node instanceof SqlOrderBy ordered) {
      // Parentheses between a query and its ORDER BY or LIMIT change nothing in PostgreSQL.
      return untyped(ordered.query, scope, Terms.concat(ordered.orderList, tail));
    } else if (node instanceof SqlWith with) {
      return untyped(with.body, commonTables(with, scope), tail);
    } else if (node instanceof SqlSelect select) {
      return new SelectBlock(this, select, scope).bind(tail);
    }
    Result result =
        node.getKind() == SqlKind.VALUES
            ? values((SqlCall) node, scope)
            : setOperations((SqlCall) node, scope);
    return tail.isEmpty() ? result : ordered(result, scope, tail);
  }

  private Scope commonTables(SqlWith with, Scope outer) {
    Map<String, CommonTable> all = new HashMap<>();
    boolean recursive = ((SqlWithItem) with.withList.get(0)).recursive.booleanValue();
    for (SqlNode node : with.withList) {
      SqlWithItem item = (SqlWithItem) node;
      Scope visible = outer.with(recursive ? all : Map.copyOf(all));
      List<String> names = Nodes.names(item.columnList == null ? List.of() : item.columnList);
      all.put(
          ParsedQuery.name(item.name),
          new CommonTable(() -> table(item.query, visible).renamed(names)));
    }
    return outer.with(all);
  }

  /** A query that is read as a table. */
  Result table(SqlNode node, Scope scope) {
    Result result = asTable(query(node, scope));
    return result.with(at(node, result.query()::settled));
  }

  private Result values(SqlCall values, Scope scope) {
    ExpressionBinder binder = new ExpressionBinder(this, scope.inner(Namespace.EMPTY), null);
    List<List<Expression>> lines =
        refusals.each(values.getOperandList(), row -> binder.all(((SqlCall) row).getOperandList()));
    List<Type> types = new ArrayList<>();
    for (int i = 0; i < lines.get(0).size(); i++) {
      int index = i;
      List<Expression> column = operations.unify(lines.stream().map(l -> l.get(index)).toList());
      for (int line = 0; line < lines.size(); line++) {
        lines.get(line).set(index, column.get(line));
      }
      types.add(column.get(0).type());
    }
    return new Result(
        Refusals.at(() -> blame(values), () -> Steps.values(workspace, types, lines)),
        IntStream.rangeClosed(1, types.size()).mapToObj(i -> "column" + i).toList(),
        Collections.nCopies(types.size(), place(values)),
        true);
  }

  /** A chain of set operations nests to the left, but is taken as a list: it can be long. */
  private Result setOperations(SqlCall last, Scope scope) {
    List<SqlCall> chain = new ArrayList<>();
    List<SqlNode> operands = new ArrayList<>();
    SqlNode first = last;
    for (; first.isA(SqlKind.SET_QUERY); first = ((SqlCall) first).operand(0)) {
      chain.add(0, (SqlCall) first);
      operands.add(0, ((SqlCall) first).operand(1));
    }
    operands.add(0, first);
    List<Result> sides = refusals.each(operands, side -> untyped(side, scope, List.of()));
    Result result = sides.get(0);
    for (int i = 0; i < chain.size(); i++) {
      SqlCall call = chain.get(i);
      boolean distinctLater =
          call.getKind() == SqlKind.UNION
              && i + 1 < chain.size()
              && chain.get(i + 1).getOperator().equals(call.getOperator());
      boolean all = distinctLater || ((SqlSetOperator) call.getOperator()).isAll();
      Result left = result;
      Result right = sides.get(i + 1);
      result =
          Refusals.at(() -> place(call.operand(1)), () -> setOperation(call, all, left, right));
      PlanSize.check(result.rows().plan(), place(last));
    }
    return result;
  }

  private Result setOperation(SqlCall call, boolean all, Result left, Result right) {
    List<Expression> leftValues = new ArrayList<>();
    List<Expression> rightValues = new ArrayList<>();
    List<Field> results = new ArrayList<>();
    for (int i = 0; i < left.values().size(); i++) {
      List<Expression> pair = operations.unifySides(left.values().get(i), right.values().get(i));
      int index = i;
      leftValues.add(
          Refusals.at(() -> left.places().get(index), () -> left.rows().compute(pair.get(0))));
      rightValues.add(
          Refusals.at(() -> right.places().get(index), () -> right.rows().compute(pair.get(1))));
      results.add(workspace.column(pair.get(0).type()));
    }
    Query first = new Query(left.rows(), leftValues);
    Query second = new Query(right.rows(), rightValues);
    if (call.getKind() != SqlKind.UNION) {
      Rows rows = Steps.compare(first, second, results, call.getKind() == SqlKind.INTERSECT, all);
      return left.with(new Query(rows, List.copyOf(results)));
    }
    Query union = new Query(Steps.union(List.of(first, second), results), List.copyOf(results));
    return left.with(all ? union : Steps.distinct(union));
  }

  private Result ordered(Result result, Scope outer, List<SqlNode> clauses) {
    List<Namespace.Binding> columns = Namespace.bindings(result.names(), result.values());
    // This is the source's name for the rows of VALUES, and it prints their ORDER BY with it.
    Namespace.Range range = new Namespace.Range(null, "*VALUES*", columns, false, Literal.TRUE);
    Namespace names = new Namespace(List.of(range), columns);
    ExpressionBinder binder = new ExpressionBinder(this, outer.inner(names, result.rows()), null);
    Tail tail =
        new Tail(this, clauses, binder, binder.outputOrValue(result.names(), result.values()));
    tail.apply(result.rows(), tail.order());
    return result;
  }
}
